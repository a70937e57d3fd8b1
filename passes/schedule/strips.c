/* Fusion without its drawbacks. Loops that share arrays take turns on a strip of their outermost
   dimension, a later one lagging by as much as it looks ahead. The shared rows stay in cache, and
   each loop keeps its own inner order and vectors. */
#include "passes/schedule/planner.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/val.h>

enum {
  STRIP_ROWS = 16,
  STRIP_ITEMS = 2048,
  MAX_LAG = 64,
  MAX_STRIP_CLUSTERS = 8
};

typedef struct {
  const plan_scope *scope;
  int dimension;
  statement_set members;
  int64_t lags[NEST_MAX_STATEMENTS];
} strip;

static int outermost_free(const plan_scope *scope, const model_statement *statement) {
  dimension_set free_set = scope_free(scope, statement);
  return free_set == 0 ? NO_COUNTER : __builtin_ctz(free_set);
}

/* Strips of columns would be slow, and deeper nests with reuse have tiles of their own. */
static bool suits_strips(const strip *s, statement_set cluster) {
  const loop_model *model = s->scope->planner->model;
  list_each (each, model->statements) {
    const model_statement *statement = *each;
    if (!statement_in(cluster, statement))
      continue;
    if (outermost_free(s->scope, statement) != s->dimension)
      return false;
    int loops = __builtin_popcount(scope_free(s->scope, statement));
    if (s->scope->planner->clauses->fusion == FUSE_MAX || loops == 1)
      continue;
    if (loops > 2 && (statement_folds_along(statement) & scope_free(s->scope, statement)))
      return false;
    bool has_rows = false;
    list_each (access, statement->accesses)
      has_rows |= access_is_scattered(*access, s->dimension);
    if (!has_rows)
      return false;
  }
  return true;
}

static bool shares_data(const strip *s, statement_set cluster) {
  list_each (array, s->scope->planner->model->arrays) {
    statement_set users = 0;
    list_each (access, (*array)->accesses)
      if (statement_in(s->members | cluster, (*access)->statement) &&
          access_moves(*access, s->dimension))
        users |= statement_bit((*access)->statement);
    if ((users & s->members) && (users & cluster))
      return true;
  }
  return s->scope->planner->clauses->fusion == FUSE_MAX;
}

static isl_set *rows_of(const strip *s, statement_set statements) {
  const model_statement *statement = heaviest_statement(s->scope->planner->model, statements);
  unsigned kept = (unsigned)s->dimension + 1;
  return isl_set_reset_tuple_id(isl_set_project_out(isl_set_copy(statement->domain), isl_dim_set,
                                                    kept, (unsigned)statement->depth - kept));
}

/* Loops over different rows would never meet in a strip, but would keep threads waiting. */
static bool keeps_threads_waiting(const strip *s, statement_set cluster) {
  if (!planner_has_threads(s->scope->planner))
    return false;
  isl_set *both = isl_set_intersect(rows_of(s, s->members), rows_of(s, cluster));
  bool are_apart = isl_set_is_empty(both) == isl_bool_true;
  isl_set_free(both);
  return are_apart;
}

/* How far ahead of its sink a dependence's source can be; more than MAX_LAG if there is no end. */
static int64_t look_ahead(const strip *s, const dependence *d) {
  isl_set *pairs = isl_set_flatten(isl_map_wrap(isl_map_copy(d->pairs)));
  isl_aff *ahead = isl_aff_zero_on_domain(isl_local_space_from_space(isl_set_get_space(pairs)));
  ahead = isl_aff_set_coefficient_si(ahead, isl_dim_in, s->dimension, 1);
  ahead = isl_aff_set_coefficient_si(ahead, isl_dim_in, d->source->depth + s->dimension, -1);
  isl_val *most = isl_set_max_val(pairs, ahead);
  bool near = isl_val_is_int(most) == isl_bool_true && isl_val_cmp_si(most, MAX_LAG) <= 0;
  int64_t result = !near ? MAX_LAG + 1 : isl_val_is_neg(most) ? 0 : isl_val_get_num_si(most);
  isl_val_free(most);
  isl_aff_free(ahead);
  isl_set_free(pairs);
  return result;
}

static bool add_cluster(strip *s, statement_set cluster) {
  if (!suits_strips(s, cluster) ||
      (s->members != 0 && (!shares_data(s, cluster) || keeps_threads_waiting(s, cluster))))
    return false;
  int64_t lag = 0;
  list_each (each, s->scope->dependences) {
    const dependence *d = *each;
    if (!statement_in(cluster, d->sink) || !statement_in(s->members | cluster, d->source) ||
        d->kind == DEPENDENCE_REDUCTION)
      continue;
    int64_t needed = look_ahead(s, d);
    if (statement_in(cluster, d->source) && needed > 0)
      return false;
    needed += statement_in(cluster, d->source) ? 0 : s->lags[d->source->number];
    lag = needed > lag ? needed : lag;
  }
  if (lag > MAX_LAG)
    return false;
  list_each (statement, s->scope->planner->model->statements)
    if (statement_in(cluster, *statement))
      s->lags[(*statement)->number] = lag;
  s->members |= cluster;
  return true;
}

static const schedule_row *lagging_row(const strip *s) {
  planner *p = s->scope->planner;
  const schedule_row *source = row_of_source(p, s->dimension);
  isl_aff *values[NEST_MAX_STATEMENTS] = {0};
  list_each (statement, p->model->statements)
    if (statement_in(s->members, *statement))
      values[(*statement)->number] =
          isl_aff_add_constant_si(isl_aff_copy(row_entry_of(source, *statement)->value),
                                  (int)s->lags[(*statement)->number]);
  return row_create(p, values);
}

/* With one nest of the greatest depth, the others are too small to be worth keeping in cache. */
static bool has_two_deep_clusters(const plan_scope *scope, const statement_set *clusters, int count,
                                  int depth) {
  int deep = 0;
  for (int i = 0; i < count; i++)
    deep += heaviest_statement(scope->planner->model, clusters[i])->depth == depth;
  return deep > 1;
}

int plan_as_strips(const plan_scope *scope, const cluster_list *clusters, int first) {
  const planner *p = scope->planner;
  if (scope->tiled || scope->in_vector || p->effort != EFFORT_FULL || p->clauses->no_tiles ||
      p->clauses->fusion == FUSE_MIN || p->clauses->tile_size_count > 0 ||
      first + 1 == clusters->count)
    return 0;
  strip s = {.scope = scope};
  s.dimension = outermost_free(scope, heaviest_statement(p->model, clusters->items[first]));
  int count = 0;
  while (s.dimension != NO_COUNTER && count < MAX_STRIP_CLUSTERS &&
         first + count < clusters->count && add_cluster(&s, clusters->items[first + count]))
    count++;
  if (count < 2)
    return 0;
  const model_statement *heaviest = heaviest_statement(p->model, s.members);
  if (!has_two_deep_clusters(scope, clusters->items + first, count, heaviest->depth))
    return 0;
  plan_scope members = scope_narrow(scope, s.members);
  bool flat = __builtin_popcount(scope_free(scope, heaviest)) == 1;
  plan_amount size = {AMOUNT_FIXED, flat ? STRIP_ITEMS : STRIP_ROWS};
  plan_scope inner = scope_enter_tile(&members, lagging_row(&s), size);
  plan_statements(&inner);
  return count;
}

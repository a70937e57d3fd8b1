/* Chooses a statement's vector loop, the loops inside it and the loop jammed round it. Vectors go
   across independent results, so a sum keeps its order in every lane. */
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/model/reductions.h"
#include "passes/schedule/planner.h"

#include <isl/constraint.h>

/* Enough independent sums to hide the latency of an addition, fewer if each needs more. */
enum {
  LIGHT_OPERATIONS = 4,
  LIGHT_COPIES = 8,
  MEDIUM_OPERATIONS = 12,
  MEDIUM_COPIES = 2,
  JAMMED_SUM_OPERATIONS = 24,
  LONG_SUM_OPERATIONS = 64,
  LONG_SUM_COPIES = 4
};

bool shape_allows_lockstep(planner *p, const schedule_row *row, const dependence_list *open,
                           bool *reduces) {
  *reduces = false;
  list_each (each, *open) {
    const dependence *d = *each;
    bool forward = d->source->number < d->sink->number ||
                   (d->source == d->sink && d->kind == DEPENDENCE_AFTER_READ);
    if (forward || row_signs(p, row, d) == 0)
      continue;
    int counter = row_entry_of(row, d->source)->counter;
    if (d->kind != DEPENDENCE_REDUCTION || counter < 0 || !reduction_can_gather(d->update, counter))
      return false;
    *reduces = true;
  }
  return true;
}

typedef struct {
  const plan_scope *scope;
  const row_list *band;
  const model_statement *statement;
  dimension_set free;
} chooser;

/* The dependences that matter to a loop over d, when all loops but `inside` are round it. */
static dependence_list open_at(const chooser *c, int d, dimension_set inside,
                               const schedule_row **row) {
  planner *p = c->scope->planner;
  *row = row_for(c->band, c->statement, d);
  bool in_band = *row != NULL;
  dependence_list open = c->scope->dependences;
  if (!in_band) {
    *row = row_of_source(p, d);
    open = scope_narrow(c->scope, statement_bit(c->statement)).dependences;
  }
  for (int k = 0; k < c->statement->depth; k++) {
    const schedule_row *outer = row_for(c->band, c->statement, k);
    if (k == d || !has_dimension(c->free & ~inside, k) || (!outer && (in_band || k > d)))
      continue;
    open = row_leaves_open(p, outer ? outer : row_of_source(p, k), &open);
  }
  return open;
}

typedef struct {
  int outer;
  dimension_set inner;
  int found;
} coupling;

static isl_stat find_coupling(isl_constraint *constraint, void *data) {
  coupling *search = data;
  bool has_outer =
      isl_constraint_involves_dims(constraint, isl_dim_set, (unsigned)search->outer, 1);
  bool has_inner = false;
  for (int k = 0; has_outer && k < NEST_MAX_DEPTH; k++)
    has_inner |= has_dimension(search->inner, k) &&
                 isl_constraint_involves_dims(constraint, isl_dim_set, (unsigned)k, 1);
  search->found += has_inner;
  isl_constraint_free(constraint);
  return isl_stat_ok;
}

static isl_stat find_coupling_in(isl_basic_set *piece, void *data) {
  piece = isl_basic_set_remove_redundancies(isl_basic_set_remove_divs(piece));
  isl_stat status = isl_basic_set_foreach_constraint(piece, find_coupling, data);
  isl_basic_set_free(piece);
  return status;
}

int statement_couplings(const model_statement *statement, int outer, dimension_set inner) {
  dimension_set own = (1U << statement->depth) - 1;
  coupling search = {outer, inner & own & ~(1U << outer), 0};
  isl_set_foreach_basic_set(statement->domain, find_coupling_in, &search);
  return search.found;
}

bool statement_couples(const model_statement *statement, int outer, dimension_set inner) {
  return statement_couplings(statement, outer, inner) > 0;
}

/* Whether iterations of d can run in lockstep round the loops `inside`. */
static bool is_parallel(const chooser *c, int d, dimension_set inside) {
  const schedule_row *row;
  dependence_list open = open_at(c, d, inside, &row);
  return row_all_signs(c->scope->planner, row, &open) == 0 &&
         !statement_couples(c->statement, d, inside);
}

/* The loops that cannot be round a loop over d, since the band does not reach them. */
static dimension_set forced_inside(const chooser *c, int d) {
  dimension_set inside = 0;
  bool in_band = row_for(c->band, c->statement, d) != NULL;
  for (int k = 0; k < c->statement->depth; k++)
    if (has_dimension(c->free, k) && !row_for(c->band, c->statement, k) && (in_band || k > d))
      inside |= 1U << k;
  return inside;
}

/* The dimension along which the accesses that d scatters are all close together, if any. */
static int streaming_dimension(const chooser *c, int d) {
  for (int k = c->statement->depth - 1; k >= 0; k--) {
    int scattered = 0;
    int mended = 0;
    list_each (access, c->statement->accesses) {
      bool counts = (*access)->type.kind != IR_POINTER && access_is_scattered(*access, d);
      scattered += counts;
      mended += counts && !access_is_scattered(*access, k);
    }
    if (k != d && has_dimension(c->free, k) && scattered > 0 && mended == scattered)
      return k;
  }
  return NO_COUNTER;
}

static void consider(loop_shape *best, loop_shape other) {
  if (best->innermost == NO_COUNTER || other.cost < best->cost)
    *best = other;
}

/* A loop that is known to be short fills only part of a vector. */
static double idle_lanes_factor(const chooser *c, int d) {
  enum {
    TYPICAL_LANES = 16
  };
  loop_model *model = c->scope->planner->model;
  interval values =
      interval_of(&model->intervals, ir_use(model->ir, statement_loop(c->statement, d)->counter));
  double trips = (double)values.high - (double)values.low;
  return trips >= 1 && trips < TYPICAL_LANES ? TYPICAL_LANES / trips : 1;
}

static bool has_guarded_scatter(const model_statement *statement, int d) {
  list_each (access, statement->accesses)
    if ((*access)->guard && access_is_scattered(*access, d) &&
        ir_contains_op((*access)->guard, IR_LOAD))
      return true;
  return false;
}

static void consider_vector(const chooser *c, loop_shape *best, int d, dimension_set inside) {
  loop_shape shape = {.innermost = d, .vector = true, .inside = inside};
  /* Lanes can be transposed in registers if the loop that streams is jammed round them. */
  int jammed = inside == 0 ? streaming_dimension(c, d) : NO_COUNTER;
  bool transposes = jammed != NO_COUNTER && !has_guarded_scatter(c->statement, d) &&
                    row_for(c->band, c->statement, jammed) && is_parallel(c, jammed, 1U << d);
  shape.cost =
      transposes ? cost_as_transposition(c->statement, d) : cost_as_vector(c->statement, d, inside);
  shape.cost *= idle_lanes_factor(c, d);
  shape.jammed = transposes ? jammed : NO_COUNTER;
  bool forced = c->scope->planner->model->job->settings->force && !best->vector;
  if ((forced || shape.cost < best->cost || best->innermost == NO_COUNTER) &&
      (inside == 0 || is_parallel(c, d, inside)))
    *best = shape;
}

static bool is_innermost_independent(const chooser *c, int d) {
  const schedule_row *row;
  dependence_list open = open_at(c, d, 0, &row);
  bool reduces;
  return shape_allows_lockstep(c->scope->planner, row, &open, &reduces);
}

/* Loops that only bound others, as tile loops written by hand do. */
static dimension_set bounding_dimensions(const chooser *c) {
  dimension_set bounding = 0;
  for (int d = 0; d < c->statement->depth; d++) {
    bool moves = false;
    list_each (access, c->statement->accesses)
      moves |= access_moves(*access, d);
    if (!moves && statement_couples(c->statement, d, ~0U))
      bounding |= 1U << d;
  }
  return bounding;
}

static void consider_vectors(const chooser *c, loop_shape *best, int d, bool independent) {
  dimension_set inside = forced_inside(c, d);
  dimension_set folds =
      statement_folds_along(c->statement) & c->free & ~bounding_dimensions(c) & ~(1U << d);
  if (c->scope->planner->effort == EFFORT_SOURCE_ORDER && inside != 0)
    return;
  if ((folds & ~inside) != 0)
    consider_vector(c, best, d, inside | folds);
  if (inside != 0 || independent)
    consider_vector(c, best, d, inside);
  int streaming = streaming_dimension(c, d);
  if (streaming != NO_COUNTER && !is_innermost_independent(c, streaming))
    consider_vector(c, best, d, inside | 1U << streaming);
}

static bool has_scattered_lanes(const loop_shape *shape) {
  list_each (access, shape->statement->accesses)
    if (access_is_scattered(*access, shape->innermost) && !(*access)->writes)
      for (int k = 0; k < shape->statement->depth; k++)
        if (has_dimension(shape->inside, k) && access_moves(*access, k))
          return true;
  return false;
}

static void choose_copies(const chooser *c, loop_shape *shape) {
  const model_statement *statement = c->statement;
  int v = shape->innermost;
  dimension_set within = shape->inside | 1U << v;
  if (shape->inside == 0) {
    /* Where memory does not hold a short body up, the loop's own instructions do. */
    if (plan_is_through_time(c->scope->parent) && statement->operations <= MEDIUM_OPERATIONS)
      shape->vector_copies.value = MEDIUM_COPIES;
    shape->jammed_copies = (plan_amount){AMOUNT_LANES, statement_element_bytes(statement)};
    return;
  }
  shape->vector_copies.value = 1;
  bool is_one_sum = statement->actions.count == 1;
  if ((shape->inside & ~bounding_dimensions(c)) == 0 || has_scattered_lanes(shape) ||
      statement->operations > (is_one_sum ? LONG_SUM_OPERATIONS : MEDIUM_OPERATIONS) ||
      statement->calls > 0)
    return;
  bool light = statement->operations <= LIGHT_OPERATIONS;
  shape->vector_copies.value = !is_one_sum ? MEDIUM_COPIES : light ? LIGHT_COPIES : LONG_SUM_COPIES;
  bool jams = is_one_sum && statement->operations <= JAMMED_SUM_OPERATIONS;
  for (int u = statement->depth - 1; jams && u >= 0 && shape->jammed == NO_COUNTER; u--)
    if (has_dimension(c->free & ~within, u) && row_for(c->band, statement, u) &&
        statement_reuses(statement, v, u) && is_parallel(c, u, within)) {
      shape->jammed = u;
      shape->jammed_copies.kind = AMOUNT_BLOCK_ROWS;
    }
}

loop_shape shape_choose(const plan_scope *scope, const row_list *band) {
  const planner *p = scope->planner;
  const model_statement *statement = scope_heaviest(scope);
  chooser c = {scope, band, statement, scope_free(scope, statement)};
  loop_shape best = {.innermost = NO_COUNTER};
  bool independent[NEST_MAX_DEPTH] = {0};
  for (int d = statement->depth - 1; d >= 0; d--) {
    if (!has_dimension(c.free, d) || forced_inside(&c, d) != 0)
      continue;
    independent[d] = is_innermost_independent(&c, d);
    consider(&best,
             (loop_shape){.innermost = d, .cost = cost_as_scalar(statement, d, !independent[d])});
  }
  for (int d = statement->depth - 1; d >= 0 && !scope->in_vector && !p->clauses->no_vectors; d--)
    if (has_dimension(c.free, d))
      consider_vectors(&c, &best, d, independent[d]);
  best.statement = statement;
  if (best.vector)
    choose_copies(&c, &best);
  else
    best.jammed = NO_COUNTER;
  return best;
}

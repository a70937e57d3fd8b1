/* The recursion that builds a plan, and the placing of single loops. */
#include "passes/schedule/planner.h"

/* An outer loop moves inwards only if its accesses are this many times closer together. */
static const double much_closer = 4;

bool has_dimension(dimension_set set, int d) {
  return (set >> d & 1) != 0;
}

dimension_set scope_free(const plan_scope *scope, const model_statement *statement) {
  dimension_set free_set = (1U << statement->depth) - 1;
  for (const plan_node *node = scope->parent; node; node = node->parent) {
    int d = node->kind == PLAN_LOOP ? row_entry_of(node->row, statement)->counter : NO_COUNTER;
    if (d >= 0)
      free_set &= ~(1U << d);
  }
  return free_set;
}

const model_statement *scope_heaviest(const plan_scope *scope) {
  const loop_model *model = scope->planner->model;
  statement_set deepest = 0;
  int most = -1;
  list_each (statement, model->statements) {
    if (!statement_in(scope->statements, *statement))
      continue;
    int loops = __builtin_popcount(scope_free(scope, *statement));
    if (loops >= most)
      deepest = (loops > most ? 0 : deepest) | statement_bit(*statement);
    most = loops > most ? loops : most;
  }
  return heaviest_statement(model, deepest);
}

plan_scope scope_narrow(const plan_scope *scope, statement_set statements) {
  plan_scope narrow = *scope;
  narrow.statements = statements;
  narrow.dependences = (dependence_list){0};
  list_each (d, scope->dependences)
    if (statement_in(statements, (*d)->source) && statement_in(statements, (*d)->sink))
      list_push(scope->planner->model->memory, narrow.dependences, *d);
  return narrow;
}

plan_scope scope_enter_loop(const plan_scope *scope, const schedule_row *row) {
  plan_scope inner = *scope;
  inner.parent = plan_add_loop(scope->planner->model, scope->parent, scope->statements, row);
  inner.dependences = row_leaves_open(scope->planner, row, &scope->dependences);
  return inner;
}

plan_scope scope_enter_tile(const plan_scope *scope, const schedule_row *row, plan_amount size) {
  plan_scope inner = *scope;
  inner.parent = plan_add_tile(scope->planner->model, scope->parent, scope->statements, row, size);
  inner.tiled = true;
  return inner;
}

static double spread_along(const model_statement *statement, int d) {
  double bytes = 0;
  list_each (access, statement->accesses)
    bytes += access_stride(*access, d);
  return bytes;
}

/* Whether it waits for each term of a sum in turn, or gathers its lanes one by one. */
static bool is_slow(const loop_shape *shape, dimension_set folds) {
  if (!shape->vector)
    return shape->innermost != NO_COUNTER && has_dimension(folds, shape->innermost);
  bool gathers = false;
  list_each (access, shape->statement->accesses)
    gathers |= access_is_scattered(*access, shape->innermost);
  return gathers && shape->inside == 0 && shape->jammed == NO_COUNTER;
}

/* In a tile whose shape is slow, a loop that bounds a sum goes round the others. Sums that
   follow each other are then equally long, and seldom wait for each other. */
static const schedule_row *row_bounding_sum(const plan_scope *scope, const row_list *band,
                                            const loop_shape *shape) {
  const model_statement *statement = shape->statement;
  dimension_set free_set = scope_free(scope, statement);
  dimension_set folds = statement_folds_along(statement) & free_set;
  dimension_set others = free_set & ~folds;
  if (!scope->tiled || !is_slow(shape, folds) || __builtin_popcount(others) < 2)
    return NULL;
  for (int d = 0; d < statement->depth; d++)
    if (has_dimension(others, d) && statement_couples(statement, d, folds))
      return row_for(band, statement, d);
  return NULL;
}

/* The band's next row that is none of the shape's own loops, or null. */
static const schedule_row *next_outer_row(const plan_scope *scope, const row_list *band,
                                          const loop_shape *shape) {
  const model_statement *statement = shape->statement;
  dimension_set candidates = scope_free(scope, statement) & ~shape->inside;
  const schedule_row *chosen = NULL;
  double widest = 0;
  for (int d = 0; d < statement->depth; d++) {
    const schedule_row *row = row_for(band, statement, d);
    if (!row || !has_dimension(candidates, d) || d == shape->innermost || d == shape->jammed)
      continue;
    double spread = spread_along(statement, d);
    if (!chosen || (widest > 0 && spread > much_closer * widest)) {
      chosen = row;
      widest = spread;
    }
  }
  return chosen;
}

/* A parallel loop that walks down through memory is turned round. */
static const schedule_row *upwards(const plan_scope *scope, const schedule_row *row,
                                   const loop_shape *shape) {
  int d = shape->innermost;
  int balance = 0;
  list_each (access, shape->statement->accesses)
    if (!access_is_scattered(*access, d))
      balance += ((*access)->steps[d] > 0) - ((*access)->steps[d] < 0);
  bool falls = balance * row_entry_of(row, shape->statement)->coefficients[d] < 0;
  return falls && row_all_signs(scope->planner, row, &scope->dependences) == 0
             ? row_reversed(scope->planner, row)
             : row;
}

static bool has_free_dimensions(const plan_scope *scope) {
  return scope_free(scope, scope_heaviest(scope)) != 0;
}

static bool is_in_block(const plan_node *node) {
  while (node && node->amount.kind != AMOUNT_BLOCK_ROWS)
    node = node->parent;
  return node != NULL;
}

static void place_vector_loop(const plan_scope *scope, const schedule_row *row,
                              const loop_shape *shape) {
  planner *p = scope->planner;
  plan_scope inner = scope_enter_loop(scope, upwards(scope, row, shape));
  plan_node *loop = inner.parent;
  if (has_free_dimensions(&inner))
    loop->vector = row_all_signs(p, row, &scope->dependences) == 0;
  else
    loop->vector = shape_allows_lockstep(p, row, &scope->dependences, &loop->reduces);
  loop->reduces &= loop->vector;
  if (loop->vector)
    loop->amount =
        is_in_block(loop) ? (plan_amount){.kind = AMOUNT_BLOCK_VECTORS} : shape->vector_copies;
  inner.in_vector = loop->vector;
  plan_statements(&inner);
}

static void place_loop(const plan_scope *scope, const row_list *band) {
  loop_shape shape = shape_choose(scope, band);
  const model_statement *statement = shape.statement;
  const schedule_row *row = row_bounding_sum(scope, band, &shape);
  row = row ? row : next_outer_row(scope, band, &shape);
  bool jams = !row && shape.jammed != NO_COUNTER;
  if (jams)
    row = row_for(band, statement, shape.jammed);
  const schedule_row *innermost =
      shape.innermost < 0 ? NULL : row_for(band, statement, shape.innermost);
  if (!row && innermost && shape.vector) {
    place_vector_loop(scope, innermost, &shape);
    return;
  }
  row = row ? row : innermost ? innermost : band->items[0];
  plan_scope inner = scope_enter_loop(scope, row);
  if (jams && row_all_signs(scope->planner, row, &scope->dependences) == 0)
    inner.parent->amount = shape.jammed_copies;
  plan_statements(&inner);
}

static bool try_tiles(plan_scope *scope, row_list *band) {
  planner *p = scope->planner;
  if (scope->tiled || scope->in_vector || p->effort != EFFORT_FULL || is_in_block(scope->parent))
    return false;
  /* isl's rows would not keep the uses of such a scalar in one iteration. */
  row_list found = scope_has_open_scalar(scope) ? (row_list){0} : band_from_isl(scope);
  bool skewed = band_is_skewed(scope, &found);
  if (!skewed && found.count >= band->count)
    *band = scope->permutable = found;
  if (p->clauses->no_tiles)
    return false;
  if (!skewed || found.count <= band->count)
    found.count = 0;
  return plan_as_blocks(scope, band) || plan_as_tiles(scope, band, &found);
}

static void plan_cluster(plan_scope scope) {
  planner *p = scope.planner;
  if (!has_free_dimensions(&scope)) {
    /* With no loop left, the order of the text is the only one that is left to try. */
    plan_node *all = plan_add(p->model, scope.parent, PLAN_SEQUENCE, scope.statements);
    list_each (statement, p->model->statements)
      if (statement_in(scope.statements, *statement))
        plan_add(p->model, all, PLAN_STATEMENT, statement_bit(*statement))->statement = *statement;
    return;
  }
  if (plan_round_expansion(&scope))
    return;
  row_list band = band_for_loops(&scope);
  if (try_tiles(&scope, &band) || plan_as_wavefront(&scope, &band) ||
      plan_as_recurrence_tiles(&scope, &band))
    return;
  if (band.count > 0)
    place_loop(&scope, &band);
  else
    p->stuck = true;
}

void plan_statements(const plan_scope *scope) {
  planner *p = scope->planner;
  if (p->stuck || model_failed(p->model))
    return;
  cluster_list clusters = clusters_find(scope);
  plan_scope each = *scope;
  each.parent = plan_add(p->model, scope->parent, PLAN_SEQUENCE, scope->statements);
  for (int i = 0; i < clusters.count;) {
    int fused = plan_as_strips(&each, &clusters, i);
    if (fused == 0)
      plan_cluster(scope_narrow(&each, clusters.items[i]));
    i += fused > 0 ? fused : 1;
  }
}

plan_node *schedule_plan(loop_model *model, const dependence_list *dependences,
                         schedule_effort effort) {
  planner p = {.model = model,
               .effort = effort,
               .clauses = &model->job->input->clauses,
               .signs = table_create(model->memory),
               .expanded = arena_array(model->memory, dimension_set, model->arrays.count)};
  plan_scope scope = {.planner = &p, .dependences = *dependences};
  list_each (statement, model->statements)
    scope.statements |= statement_bit(*statement);
  scope.parent = plan_add(model, NULL, PLAN_SEQUENCE, scope.statements);
  model_start_budget(model, PLAN_OPERATIONS);
  expansions_allow(&scope);
  plan_statements(&scope);
  if (!p.stuck)
    plan_threads(&scope);
  return p.stuck || model_failed(model) ? NULL : scope.parent;
}

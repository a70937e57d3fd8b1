/* Tiles that keep data in a cache until it is used again: through time, round a transposition, and
   as the user's clause says. The loops inside a tile are then planned as any others are. */
#include "passes/schedule/planner.h"
#include "passes/vector/vector.h"

enum {
  TRANSPOSED_BYTES = 256,
  FOLDED_ROWS = 8, /* that a vector loop reads side by side */
  SHARED_ROWS = 48,
  SHARED_WIDTH_BYTES = 1024,
  HALF_A_PAGE = 2048,
  RECURRENCE_ROWS = 32,
  RECURRENCE_COLUMNS = 256
};

static bool place_tiles(const plan_scope *scope, const row_list *rows, const int64_t *sizes,
                        ir_expr *wanted) {
  plan_scope inner = *scope;
  for (int i = 0; i < rows->count; i++) {
    if (sizes[i] == 0)
      continue;
    inner = scope_enter_tile(&inner, rows->items[i], (plan_amount){AMOUNT_FIXED, sizes[i]});
    inner.parent->tiles_if = wanted;
  }
  if (inner.parent == scope->parent)
    return false;
  plan_statements(&inner);
  return true;
}

/* The innermost of the source's loops that a row moves along. */
static int last_dimension(const schedule_row *row, const model_statement *statement) {
  int d = statement->depth - 1;
  while (d >= 0 && row_entry_of(row, statement)->coefficients[d] == 0)
    d--;
  return d;
}

/* The rows in the order of the source's loops. */
static row_list in_source_order(const plan_scope *scope, const row_list *band) {
  const model_statement *statement = scope_heaviest(scope);
  row_list sorted = {0};
  for (int d = NO_COUNTER; d < statement->depth; d++)
    list_each (row, *band)
      if (last_dimension(*row, statement) == d && sorted.count < NEST_MAX_DEPTH)
        list_push(scope->planner->model->memory, sorted, *row);
  return sorted;
}

static bool tile_as_asked(const plan_scope *scope, const row_list *band) {
  const region_clauses *clauses = scope->planner->clauses;
  int64_t sizes[NEST_MAX_DEPTH] = {0};
  for (int i = 0; i < clauses->tile_size_count && i < NEST_MAX_DEPTH; i++)
    sizes[i] = clauses->tile_sizes[i];
  return place_tiles(scope, band, sizes, NULL);
}

static bool sweeps_again(const model_statement *statement, int d) {
  int moving = 0;
  list_each (access, statement->accesses)
    moving += (*access)->writes && access_stride(*access, d) > 0;
  return moving == 0;
}

static int closest_dimension(const model_statement *statement, dimension_set among) {
  int best = NO_COUNTER;
  for (int d = 0; d < statement->depth; d++)
    if (has_dimension(among, d) && (best == NO_COUNTER || cost_as_vector(statement, d, 0) <=
                                                              cost_as_vector(statement, best, 0)))
      best = d;
  return best;
}

/* Whether a sweep reads what it has just stored, and so may run along diagonals. */
static bool updates_in_place(const plan_scope *scope, const model_statement *statement, int time) {
  planner *p = scope->planner;
  dependence_list own = scope_narrow(scope, statement_bit(statement)).dependences;
  return row_leaves_open(p, row_of_source(p, time), &own).count > 0;
}

/* One time step of a tile should fit the first-level cache in one dimension, and the second in
   more. Rows stay long, since short vector loops spend their time at the ends. */
static bool tile_through_time(const plan_scope *scope, const row_list *band) {
  static const struct {
    int64_t steps, across, row_bytes;
    int64_t array_bytes; /* below this, the whole of a sweep stays in cache without tiles */
  } shapes[] = {{128, 0, 8192, 1 << 15}, {16, 16, 4096, 1 << 20}, {12, 20, 8192, 1 << 22}};
  const model_statement *statement = scope_heaviest(scope);
  int time = last_dimension(band->items[0], statement);
  if (time < 0 || !sweeps_again(statement, time))
    return false;
  dimension_set space = scope_free(scope, statement) & ~(1U << time);
  int rank = __builtin_popcount(space);
  int closest = closest_dimension(statement, space);
  if (rank == 0 || rank > COUNT_OF(shapes) || band->count < rank)
    return false;
  int64_t sizes[NEST_MAX_DEPTH] = {shapes[rank - 1].steps};
  int64_t across =
      updates_in_place(scope, statement, time) ? DIAGONAL_ROWS : shapes[rank - 1].across;
  for (int i = 1; i < band->count; i++)
    sizes[i] = last_dimension(band->items[i], statement) == closest
                   ? shapes[rank - 1].row_bytes / statement_element_bytes(statement)
                   : across;
  int64_t in_cache = shapes[rank - 1].array_bytes / statement_element_bytes(statement);
  return place_tiles(scope, band, sizes,
                     statement_has_instances(scope->planner->model, statement, space, in_cache));
}

/* Whether the vector loop, going down the columns of some array, touches a new page each time. */
static bool crosses_pages(const loop_shape *shape, int d) {
  list_each (access, shape->statement->accesses)
    if (access_moves(*access, shape->innermost) && !(*access)->array->is_scalar &&
        access_stride(*access, d) * ir_type_bytes((*access)->type) >= HALF_A_PAGE)
      return true;
  return false;
}

static int64_t size_for_shape(const loop_shape *shape, int d) {
  int64_t bytes = statement_element_bytes(shape->statement);
  if (shape->jammed == NO_COUNTER)
    return has_dimension(shape->inside, d) && crosses_pages(shape, d) ? FOLDED_ROWS : 0;
  if (shape->inside == 0)
    return d == shape->jammed || d == shape->innermost ? TRANSPOSED_BYTES / bytes : 0;
  if (d == shape->innermost)
    return SHARED_WIDTH_BYTES / bytes;
  return d == shape->jammed || has_dimension(shape->inside, d) ? SHARED_ROWS : 0;
}

static bool tile_for_shape(const plan_scope *scope, const row_list *band) {
  loop_shape shape = shape_choose(scope, band);
  dimension_set own = shape.inside | (shape.vector ? 1U << shape.innermost : 0) |
                      (shape.jammed == NO_COUNTER ? 0 : 1U << shape.jammed);
  /* Other loops go round the tiles, and so come first. */
  if (!shape.vector || (scope_free(scope, shape.statement) & ~own) != 0)
    return false;
  int64_t sizes[NEST_MAX_DEPTH] = {0};
  for (int i = 0; i < band->count; i++) {
    int d = row_entry_of(band->items[i], shape.statement)->counter;
    sizes[i] = d >= 0 ? size_for_shape(&shape, d) : 0;
  }
  return place_tiles(scope, band, sizes, NULL);
}

bool plan_as_tiles(const plan_scope *scope, const row_list *band, const row_list *skewed) {
  row_list rows = in_source_order(scope, skewed->count > 0 ? skewed : band);
  if (scope->planner->clauses->tile_size_count > 0)
    return tile_as_asked(scope, &rows);
  if (skewed->count > 0 && tile_through_time(scope, &rows))
    return true;
  rows = in_source_order(scope, band);
  return tile_for_shape(scope, &rows);
}

/* Whether nothing is round the scope but the strip that bounds an expansion. */
static bool is_outermost(const plan_scope *scope) {
  int tiles = 0;
  for (const plan_node *node = scope->parent; node; node = node->parent)
    if (node->row && (node->kind != PLAN_TILE || ++tiles > scope->expanding))
      return false;
  return true;
}

static bool has_sum_inside(const plan_scope *scope, const row_list *band) {
  const model_statement *statement = scope_heaviest(scope);
  dimension_set folds = statement_folds_along(statement) & scope_free(scope, statement);
  for (int d = 0; d < statement->depth; d++)
    if (has_dimension(folds, d) && !row_for(band, statement, d))
      return true;
  return false;
}

bool plan_as_recurrence_tiles(const plan_scope *scope, const row_list *band) {
  planner *p = scope->planner;
  bool holds_sum = has_sum_inside(scope, band);
  if (!(holds_sum || planner_has_threads(p)) || p->effort != EFFORT_FULL || p->clauses->no_tiles ||
      scope->tiled || scope->in_vector || band->count != 2 || !is_outermost(scope) ||
      scope_has_open_scalar(scope))
    return false;
  list_each (row, *band) {
    bool carries = false;
    list_each (d, scope->dependences)
      carries |= (*d)->kind != DEPENDENCE_REDUCTION && row_signs(p, *row, *d) != 0;
    if (!carries)
      return false;
  }
  plan_scope inner =
      scope_enter_tile(scope, band->items[0], (plan_amount){AMOUNT_FIXED, RECURRENCE_ROWS});
  inner = scope_enter_tile(&inner, band->items[1], (plan_amount){AMOUNT_FIXED, RECURRENCE_COLUMNS});
  /* The sum may get tiles of its own. */
  inner.tiled = !holds_sum;
  plan_statements(&inner);
  return true;
}

/* A scalar ties its users to one iteration of its scope. Where that stands in the way of register
   blocks, it may get an element for each iteration instead. */
#include "passes/model/reductions.h"
#include "passes/schedule/planner.h"

/* Whether the statement's loop over d carries a dependence of anything in it. */
static bool carries_dependence(const plan_scope *scope, const model_statement *statement, int d) {
  planner *p = scope->planner;
  statement_set inside = 0;
  list_each (other, p->model->statements)
    if ((*other)->depth > d && statement_loop(*other, d) == statement_loop(statement, d))
      inside |= statement_bit(*other);
  dependence_list open = scope_narrow(scope, inside).dependences;
  for (int outer = 0; outer < d; outer++)
    open = row_leaves_open(p, row_of_source(p, outer), &open);
  return row_all_signs(p, row_of_source(p, d), &open) != 0;
}

/* Without rows, expansion only helps where it makes independent what is not in the whole nest. */
static dimension_set lone_expansion(const plan_scope *scope, const model_statement *statement) {
  int outer = statement->depth - 2;
  block_form form = block_form_of(statement, 3U << outer);
  if (form.across != outer || form.along != outer + 1 || !form.store->array->is_scalar)
    return 0;
  bool helps = statement_couples(statement, outer, 1U << form.along) ||
               (!reduction_of(form.store) && carries_dependence(scope, statement, outer));
  return helps ? 1U << outer : 0;
}

static void allow(planner *p, const model_statement *statement, const model_array *scalar,
                  dimension_set dimensions) {
  p->expanded[scalar->number] |= dimensions;
  p->wanted[statement->number] |= dimensions;
}

static void expand_sum(planner *p, const model_statement *statement, dimension_set dimensions) {
  list_each (access, statement->accesses)
    if ((*access)->array->is_scalar)
      allow(p, statement, (*access)->array, dimensions);
}

/* Whether a user of the scalar touches a matrix that is as large as its expansion would be. */
static bool is_no_larger_than_data(const model_array *scalar, int u, int v) {
  list_each (use, scalar->accesses)
    list_each (access, (*use)->statement->accesses)
      if (access_stride(*access, u) > 0 && access_stride(*access, v) > 0 &&
          access_is_scattered(*access, u) != access_is_scattered(*access, v))
        return true;
  return false;
}

/* An update in memory may have scalars, such as a pivot's factor, in the two loops round its
   innermost. */
static void expand_factors(planner *p, const block_form *form) {
  const model_statement *statement = form->statement;
  int first = statement->depth - 3;
  if (first < 0 || (1U << form->across | 1U << form->rows | 1U << form->along) != 7U << first)
    return;
  list_each (each, p->model->arrays) {
    const model_array *scalar = *each;
    int last = scalar->is_scalar ? nest_depth(scalar->local->scope) - 1 : NO_COUNTER;
    if (last < first || last > first + 1 || statement_loop(statement, last) != scalar->local->scope)
      continue;
    if (last == first || is_no_larger_than_data(scalar, first, last))
      allow(p, statement, scalar, 3U << first);
  }
}

void expansions_allow(const plan_scope *scope) {
  planner *p = scope->planner;
  if (p->effort != EFFORT_FULL || p->clauses->no_heap || p->clauses->no_tiles)
    return;
  list_each (each, p->model->statements) {
    const model_statement *statement = *each;
    block_form form = block_form_of(statement, scope_free(scope, statement));
    if (form.across == NO_COUNTER)
      continue;
    if (form.rows == NO_COUNTER)
      expand_sum(p, statement, lone_expansion(scope, statement));
    else if (form.along == statement->depth - 1)
      expand_sum(p, statement, 1U << form.across | 1U << form.rows);
    else if (!form.store->array->is_scalar)
      expand_factors(p, &form);
  }
}

/* The loops outside the block stay round all users of its scalars. So does a tile of the block's
   outermost loop, and the buffers are no larger than that; unless it would cut a wavefront of
   threads short. */
bool plan_round_expansion(const plan_scope *scope) {
  planner *p = scope->planner;
  const model_statement *statement = scope_heaviest(scope);
  dimension_set free_set = scope_free(scope, statement);
  dimension_set wanted = p->wanted[statement->number] & free_set;
  if (scope->expanding || scope->tiled || wanted == 0)
    return false;
  int outermost = __builtin_ctz(free_set);
  row_list band = band_for_loops(scope);
  const schedule_row *row = row_for(&band, statement, outermost);
  plan_scope inner = *scope;
  if (row && !has_dimension(wanted, outermost)) {
    inner = scope_enter_loop(scope, row);
  } else {
    bool carries = row && row_all_signs(p, row, &scope->dependences) != 0;
    int64_t size = carries ? 2 * FEW_ROWS : MANY_ROW_BYTES / statement_element_bytes(statement);
    /* The tiles of a triangle differ in their work, so threads need more of them. */
    if (planner_has_threads(p) && statement_couples(statement, outermost, wanted))
      size = FEW_ROWS;
    if (row && !(carries && planner_has_threads(p)))
      inner = scope_enter_tile(scope, row, (plan_amount){AMOUNT_FIXED, size});
    inner.tiled = false;
    inner.expanding = true;
  }
  plan_statements(&inner);
  return true;
}

/* A floating-point recurrence along both of its loops waits for each result in turn. Taken along
   the diagonals of a few rows, its instances are independent, and the processor overlaps them. */
#include "passes/schedule/planner.h"

enum {
  WAVEFRONT_ROWS = 8,
  DIAGONALS_IN_A_STEP = 128, /* by which threads follow each other */
  STEEPEST_SLOPE = 3
};

static bool is_float_recurrence(const model_statement *statement, int d) {
  list_each (access, statement->accesses)
    if ((*access)->writes && ((*access)->type.kind != IR_FLOAT || !access_moves(*access, d)))
      return false;
  return statement->calls == 0 && statement->operations > 1;
}

/* `slope * outer + inner` for the least slope that every dependence advances along, or null. */
static const schedule_row *diagonal_of(const plan_scope *scope, const model_statement *statement,
                                       int outer, int inner) {
  planner *p = scope->planner;
  for (int slope = 1; slope <= STEEPEST_SLOPE; slope++) {
    isl_aff *values[NEST_MAX_STATEMENTS] = {0};
    isl_aff *along = isl_aff_copy(row_entry_of(row_of_source(p, inner), statement)->value);
    values[statement->number] = isl_aff_set_coefficient_si(along, isl_dim_in, outer, slope);
    const schedule_row *row = row_create(p, values);
    if (!(row_all_signs(p, row, &scope->dependences) & SIGN_NEGATIVE) &&
        row_leaves_open(p, row, &scope->dependences).count == 0)
      return row;
  }
  return NULL;
}

bool plan_as_wavefront(const plan_scope *scope, const row_list *band) {
  planner *p = scope->planner;
  const model_statement *statement = scope_heaviest(scope);
  int inner = statement->depth - 1;
  if (p->effort != EFFORT_FULL || p->clauses->no_tiles || p->clauses->no_vectors ||
      scope->in_vector || inner < 1 || scope->statements != statement_bit(statement) ||
      scope_free(scope, statement) != 3U << (inner - 1) || !is_float_recurrence(statement, inner))
    return false;
  const schedule_row *rows = row_of_source(p, inner - 1);
  if (shape_choose(scope, band).vector ||
      (row_all_signs(p, rows, &scope->dependences) & SIGN_NEGATIVE))
    return false;
  const schedule_row *diagonal = diagonal_of(scope, statement, inner - 1, inner);
  if (!diagonal)
    return false;
  plan_scope inside = scope_enter_tile(scope, rows, (plan_amount){AMOUNT_FIXED, WAVEFRONT_ROWS});
  if (planner_has_threads(p) && !scope->tiled)
    inside = scope_enter_tile(&inside, diagonal, (plan_amount){AMOUNT_FIXED, DIAGONALS_IN_A_STEP});
  inside = scope_enter_loop(&inside, diagonal);
  inside = scope_enter_loop(&inside, rows);
  inside = scope_enter_loop(&inside, row_of_source(p, inner));
  plan_statements(&inside);
  return true;
}

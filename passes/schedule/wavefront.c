/* A recurrence along both of its loops waits for each result in turn. Taken along the diagonals of
   a few rows, its instances are independent. Where it only reads its near neighbours, vectors run
   those; else, for floats, the processor overlaps them. */
#include "passes/algebra/poly.h"
#include "passes/ir/walk.h"
#include "passes/model/reductions.h"
#include "passes/schedule/planner.h"
#include "passes/vector/vector.h"

enum {
  WAVEFRONT_ROWS = 8,
  /* By which threads follow each other. */
  DIAGONALS_IN_A_STEP = 128,
  VECTOR_DIAGONALS_IN_A_STEP = 512,
  STEEPEST_SLOPE = 3,
  MOST_OPERATIONS = 40
};

static bool is_float_recurrence(const plan_scope *scope, const model_statement *statement) {
  list_each (access, statement->accesses)
    if ((*access)->writes && ((*access)->type.kind != IR_FLOAT || (*access)->guard ||
                              !access_moves(*access, statement->depth - 1)))
      return false;
  return scope->statements == statement_bit(statement) && statement->calls == 0 &&
         statement->operations > 1 && statement->operations <= MOST_OPERATIONS;
}

static bool is_constant_apart(ir_context *ir, ir_expr *a, ir_expr *b) {
  return poly_is_constant(poly_add(ir, poly_of(ir, a), poly_of(ir, b), -1));
}

/* Whether a lane can have the access's item from registers, or from transposed rows. */
static bool is_neighbour(ir_context *ir, const model_access *access, const model_access *store) {
  if (access->writes)
    return access->address == store->address;
  if (!dependences_flow_nearby(store, access))
    return !access->guard || access->address == store->address;
  bool near = !access->row || (!access->guard && is_constant_apart(ir, access->row, store->row));
  for (int k = 0; k < access->subscripts.count; k++)
    near &= is_constant_apart(ir, access->subscripts.items[k], store->subscripts.items[k]);
  return near && access->subscripts.count > 0;
}

/* Whether the store fills a row of its own for each lane, and all who share its array are near. */
static bool fills_rows(const plan_scope *scope, const model_access *store) {
  int inner = store->statement->depth - 1;
  bool is_simple = store->type.kind != IR_OPAQUE && !ir_contains_op(store->address, IR_REM) &&
                   !ir_contains_op(store->address, IR_AND) &&
                   !ir_contains_op(store->address, IR_SELECT);
  if (!is_simple || access_stride(store, inner) != 1 || !access_is_scattered(store, inner - 1))
    return false;
  int stores = 0;
  list_each (access, store->array->accesses) {
    if (!statement_in(scope->statements, (*access)->statement))
      continue;
    if ((*access)->statement->parent != store->statement->parent ||
        !is_neighbour(scope->planner->model->ir, *access, store))
      return false;
    stores += (*access)->writes;
  }
  return !store->guard || stores > 1;
}

static bool suits_lanes(const plan_scope *scope, const model_access *access) {
  int inner = access->statement->depth - 1;
  if (access->array->is_scalar)
    return !access->writes || access_moves(access, inner) ||
           (reduction_can_gather(access, inner - 1) && ir_is_integer(access->type));
  if (access->writes)
    return fills_rows(scope, access);
  return access->array->written || !access->guard || !access_moves(access, inner) ||
         !access_moves(access, inner - 1);
}

static bool suits_vectors(const plan_scope *scope, const model_statement *heaviest) {
  int operations = 0;
  list_each (each, scope->planner->model->statements) {
    const model_statement *statement = *each;
    if (!statement_in(scope->statements, statement))
      continue;
    if (statement->parent != heaviest->parent || statement->condition != heaviest->condition ||
        statement->calls > 0)
      return false;
    list_each (access, statement->accesses)
      if (!suits_lanes(scope, *access))
        return false;
    operations += statement->operations;
  }
  return operations <= MOST_OPERATIONS;
}

static const schedule_row *sloped_row(const plan_scope *scope, int outer, int slope) {
  planner *p = scope->planner;
  isl_aff *values[NEST_MAX_STATEMENTS] = {0};
  list_each (statement, p->model->statements)
    if (statement_in(scope->statements, *statement)) {
      isl_aff *along = isl_aff_copy(row_entry_of(row_of_source(p, outer + 1), *statement)->value);
      values[(*statement)->number] = isl_aff_set_coefficient_si(along, isl_dim_in, outer, slope);
    }
  return row_create(p, values);
}

/* `slope * outer + inner` for the least slope that leaves no dependence between rows on one
   diagonal, or null. */
static const schedule_row *diagonal_of(const plan_scope *scope, int outer) {
  planner *p = scope->planner;
  dependence_list ordered = {0};
  list_each (d, scope->dependences)
    if ((*d)->kind != DEPENDENCE_REDUCTION)
      list_push(p->model->memory, ordered, *d);
  for (int slope = 1; slope <= STEEPEST_SLOPE; slope++) {
    const schedule_row *row = sloped_row(scope, outer, slope);
    if (row_all_signs(p, row, &ordered) & SIGN_NEGATIVE)
      continue;
    dependence_list open = row_leaves_open(p, row, &ordered);
    if (row_all_signs(p, row_of_source(p, outer), &open) == 0)
      return row;
  }
  return NULL;
}

static plan_scope enter_strip(const plan_scope *scope, const schedule_row *rows,
                              const schedule_row *diagonal, int64_t height, int64_t step) {
  plan_scope inside = scope_enter_tile(scope, rows, (plan_amount){AMOUNT_FIXED, height});
  if (planner_has_threads(scope->planner) && !scope->tiled)
    inside = scope_enter_tile(&inside, diagonal, (plan_amount){AMOUNT_FIXED, step});
  return inside;
}

static plan_scope enter_lanes(const plan_scope *scope, const schedule_row *rows,
                              const schedule_row *diagonal) {
  plan_scope inside = *scope;
  if (planner_has_threads(scope->planner) && !scope->tiled)
    inside =
        enter_strip(scope, rows, diagonal, (int64_t)2 * DIAGONAL_ROWS, VECTOR_DIAGONALS_IN_A_STEP);
  inside = scope_enter_loop(&inside, rows);
  inside.in_vector = inside.parent->vector = true;
  inside.parent->diagonal = diagonal;
  list_each (d, scope->dependences)
    inside.parent->reduces |= (*d)->kind == DEPENDENCE_REDUCTION;
  return inside;
}

/* A vector loop down the columns of what it stores does not count. */
static bool has_good_vector_loop(const plan_scope *scope, const row_list *band) {
  loop_shape shape = shape_choose(scope, band);
  bool is_scattered = false;
  list_each (access, shape.statement->accesses)
    is_scattered |=
        shape.vector && (*access)->writes && access_is_scattered(*access, shape.innermost);
  return shape.vector && !(is_scattered && shape.inside == 0 && shape.jammed == NO_COUNTER);
}

bool plan_as_wavefront(const plan_scope *scope, const row_list *band) {
  planner *p = scope->planner;
  const model_statement *statement = scope_heaviest(scope);
  int inner = statement->depth - 1;
  if (p->effort != EFFORT_FULL || p->clauses->no_tiles || p->clauses->no_vectors ||
      scope->in_vector || inner < 1 || scope_free(scope, statement) != 3U << (inner - 1))
    return false;
  const schedule_row *rows = row_of_source(p, inner - 1);
  bool has_lanes = suits_vectors(scope, statement);
  if ((!has_lanes && !is_float_recurrence(scope, statement)) || has_good_vector_loop(scope, band) ||
      (row_all_signs(p, rows, &scope->dependences) & SIGN_NEGATIVE))
    return false;
  const schedule_row *diagonal = diagonal_of(scope, inner - 1);
  if (!diagonal)
    return false;
  plan_scope inside;
  if (has_lanes) {
    inside = enter_lanes(scope, rows, diagonal);
  } else {
    inside = enter_strip(scope, rows, diagonal, WAVEFRONT_ROWS, DIAGONALS_IN_A_STEP);
    inside = scope_enter_loop(&inside, diagonal);
    inside = scope_enter_loop(&inside, rows);
  }
  inside = scope_enter_loop(&inside, row_of_source(p, inner));
  plan_statements(&inside);
  return true;
}

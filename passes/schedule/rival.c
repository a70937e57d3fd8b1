/* What GCC itself makes of a statement's loops. Where it vectorises them as the plan would, new
   code only gains from a wider unit, or from what it does for data beyond the caches. In doubt GCC
   is taken to fail, since a wrong guess that way costs a few percent, and the other way most of
   the gain. */
#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/nest/facts.h"
#include "passes/schedule/placement.h"

/* GCC's own limits. */
enum {
  MAX_UNROLLED_TRIPS = 16,
  MAX_OVERLAP_TESTS = 10
};

static bool is_widened(const ir_expr *e, int most_bits) {
  return e->op == IR_CONVERT && ir_is_integer(e->operands[0]->type) &&
         e->operands[0]->type.bits <= most_bits;
}

static bool is_average(const ir_expr *e) {
  if (e->op != IR_SHR && e->op != IR_DIV)
    return false;
  const ir_expr *sum = e->operands[0];
  if (sum->op == IR_ADD && ir_is_constant(sum->operands[1], 1))
    sum = sum->operands[0];
  return ir_is_constant(e->operands[1], e->op == IR_SHR ? 1 : 2) && sum->op == IR_ADD &&
         is_widened(sum->operands[0], 16) && is_widened(sum->operands[1], 16);
}

static bool is_widening_product(const ir_expr *e) {
  return e->op == IR_MUL && e->type.bits == 64 && is_widened(e->operands[0], 32) &&
         is_widened(e->operands[1], 32);
}

/* The parts of the values that the statement stores, without those of addresses. */
static ir_expr_list computed_parts(const loop_model *model, const model_statement *statement) {
  table seen = table_create(model->memory);
  list_each (access, statement->accesses)
    table_put(&seen, (*access)->address, (*access)->address);
  ir_expr_list parts = {0};
  list_each (action, statement->actions)
    ir_collect(action->value, &seen, &parts);
  return parts;
}

static bool has_instruction_of_its_own(const loop_model *model, const model_statement *statement) {
  ir_expr_list parts = computed_parts(model, statement);
  list_each (part, parts)
    if (ir_is_integer((*part)->type) && (is_average(*part) || is_widening_product(*part)))
      return true;
  return false;
}

static bool is_integer_sum(const placement *where) {
  list_each (action, where->statement->actions)
    if (!action->contribution || !ir_is_integer(action->value->type))
      return false;
  list_each (access, where->statement->accesses)
    if ((*access)->guard && !(*access)->writes)
      return false;
  return where->regrouped && where->vector == where->statement->depth - 1;
}

bool rival_has_dot_product(const loop_model *model, const model_statement *statement) {
  const model_action *action = statement->actions.items;
  int d = statement->depth - 1;
  if (!model->job->settings->gcc_vectorises || statement->actions.count > 1 ||
      !action->contribution || action->guard || action->reduce_op != IR_ADD ||
      !has_dimension(statement_folds_along(statement), d))
    return false;
  list_each (access, statement->accesses)
    if ((*access)->steps[d] < 0 || access_stride(*access, d) > 1)
      return false;
  ir_expr_list parts = computed_parts(model, statement);
  list_each (part, parts)
    if ((*part)->op == IR_MUL && ir_is_integer((*part)->type) &&
        is_widened((*part)->operands[0], 16) && is_widened((*part)->operands[1], 16))
      return true;
  return false;
}

static bool has_plain_operations(const loop_model *model, const model_statement *statement) {
  ir_expr_list parts = computed_parts(model, statement);
  list_each (each, parts) {
    const ir_expr *e = *each;
    bool divides = (e->op == IR_DIV || e->op == IR_REM) && ir_is_integer(e->type);
    if (e->op == IR_SELECT || e->op == IR_CALL || (divides && e->operands[1]->op != IR_CONSTANT))
      return false;
  }
  return true;
}

static bool walks_evenly(loop_model *model, const model_access *access, int d) {
  ir_var *counter = statement_loop(access->statement, d)->counter;
  int64_t step;
  bool even = poly_steps_evenly(model->ir, access->address, counter, &step);
  bool guarded = access->guard && (ir_mentions(access->guard, counter) ||
                                   nest_facts(model->nest, access->guard).data);
  return even && !guarded && access_stride(access, d) <= 1;
}

/* A store that may change a bound or a pointer makes GCC load that again and again. */
static bool may_change_cells(const loop_model *model, const model_access *store) {
  bool changes = store->array->has_rows && store->type.bits == 8;
  list_each (cell, model->nest->cells)
    changes |= ir_is_integer(store->type) &&
               (store->type.bits == 8 || store->type.bits == (*cell)->value->type.bits);
  return changes && !store->array->local;
}

/* What GCC tests for overlap as one: the accesses that are a constant apart. */
static ir_expr *stream_of(ir_context *ir, const model_access *access) {
  poly address = poly_of(ir, access->address);
  return poly_expr(ir, poly_add(ir, address, poly_number(ir, poly_constant(address)), -1));
}

static bool is_unrolled(const nest_loop *loop) {
  return loop->lower->op == IR_CONSTANT && loop->upper->op == IR_CONSTANT &&
         loop->upper->integer <= loop->lower->integer + MAX_UNROLLED_TRIPS;
}

/* One access is a stream for each copy of it that unrolling puts in another row. */
static int64_t unrolled_streams(const model_access *access, const nest_loop *loop) {
  int64_t streams = 1;
  for (int d = loop->depth; d < access->statement->depth; d++) {
    const nest_loop *inner = statement_loop(access->statement, d);
    if (access_is_scattered(access, d) && is_unrolled(inner))
      streams *= inner->upper->integer - inner->lower->integer;
  }
  return streams;
}

static bool is_new(table *seen, const void *key) {
  bool is_first = !table_get(seen, key);
  table_put(seen, key, seen);
  return is_first;
}

/* An address that chooses between arrays is one access to GCC, and declared arrays need no test
   against themselves. */
static int64_t overlap_tests(loop_model *model, const access_list *accesses,
                             const nest_loop *loop) {
  table stored = table_create(model->memory);
  table counted = table_create(model->memory);
  int64_t stores = 0;
  int64_t streams = 0;
  list_each (each, *accesses) {
    const model_access *access = *each;
    stores += access->writes && is_new(&stored, access->address);
    if (nest_object_of(model->nest, access->address))
      streams += is_new(&counted, access->array);
    else if (is_new(&counted, stream_of(model->ir, access)))
      streams += unrolled_streams(access, loop);
  }
  return stores * (streams - 1);
}

static bool has_plain_body(loop_model *model, const nest_loop *loop) {
  access_list in_memory = {0};
  list_each (each, model->statements) {
    const model_statement *statement = *each;
    if (nest_ancestor(statement->parent, loop->depth) != loop)
      continue;
    if (statement->condition || !has_plain_operations(model, statement))
      return false;
    list_each (access, statement->accesses) {
      bool carried = (*access)->writes && !access_moves(*access, loop->depth - 1);
      if (carried || !walks_evenly(model, *access, loop->depth - 1) ||
          ((*access)->writes && may_change_cells(model, *access)))
        return false;
      if (!(*access)->array->is_scalar)
        list_push(model->memory, in_memory, *access);
    }
  }
  return overlap_tests(model, &in_memory, loop) <= MAX_OVERLAP_TESTS;
}

static bool unrolls_inner_loops(const placement *where) {
  for (int d = where->vector + 1; d < where->statement->depth; d++)
    if (!is_unrolled(statement_loop(where->statement, d)))
      return false;
  return true;
}

/* From -O2 on GCC makes memset of a plain fill, and memcpy of a copy between
   declared arrays. */
static bool becomes_library_call(loop_model *model, const placement *where) {
  const model_statement *statement = where->statement;
  const ir_expr *value = statement->actions.items[0].value;
  bool is_zero = value->op == IR_CONSTANT && value->integer == 0 && value->real == 0;
  bool is_call = statement->actions.count == 1 && where->vector == statement->depth - 1 &&
                 (is_zero || value->op == IR_LOAD);
  list_each (access, statement->accesses)
    is_call = is_call && access_stride(*access, where->vector) == 1 &&
              walks_evenly(model, *access, where->vector) &&
              (is_zero || nest_object_of(model->nest, (*access)->address));
  return is_call && model->statements.count == 1;
}

rival_code rival_of(loop_model *model, const placement *where) {
  const model_statement *statement = where->statement;
  if (becomes_library_call(model, where))
    return RIVAL_BETTER;
  if (!model->job->settings->gcc_vectorises || where->vector == NO_COUNTER)
    return RIVAL_SCALAR;
  if (is_integer_sum(where))
    return RIVAL_BETTER;
  /* What may wrap round is no steady walk to GCC. */
  list_each (assumption, model->nest->assumptions)
    if ((*assumption)->range.high == UINT32_MAX && (*assumption)->parent)
      return RIVAL_SCALAR;
  if (!unrolls_inner_loops(where) ||
      !has_plain_body(model, statement_loop(statement, where->vector)))
    return RIVAL_SCALAR;
  if (has_instruction_of_its_own(model, statement))
    return RIVAL_BETTER;
  return where->vector == statement->depth - 1 ? RIVAL_VECTORS : RIVAL_UNROLLED;
}

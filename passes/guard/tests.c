/* Single tests, and arithmetic that cannot overflow. A value whose type does not bound it well
   enough is bounded by a test, so sizes that no real array has lead to the original loop. */
#include "passes/guard/tests.h"

#include "passes/model/affine.h"

#include <string.h>

static const int64_t largest_tested = INT64_C(1) << 56;
static const interval safe_to_add = {-(INT64_C(1) << 61), INT64_C(1) << 61};
static const char too_large[] = "a size or an offset is too large";

guard_writer guard_enter(const guard_writer *g, ir_stmt *statement) {
  guard_writer inner = *g;
  inner.at = ir_build_body(&g->at, statement);
  inner.intervals = table_copy(&g->intervals);
  inner.checked = table_copy(&g->checked);
  return inner;
}

static int number_of(guard_writer *g, const char *reason) {
  for (int i = 0; i < g->outcome->guards.count; i++)
    if (strcmp(g->outcome->guards.items[i], reason) == 0)
      return i + 1;
  list_push(g->model->memory, g->outcome->guards, reason);
  return g->outcome->guards.count;
}

static void put_free(const ir_builder *at, ir_expr *memory) {
  const ir_callee *release = ir_callee_of_builtin(at->ir, IR_BUILTIN_FREE);
  if (memory)
    ir_put_eval(at, ir_call(at->ir, ir_void(), release, 1, &memory));
}

void guard_fail_if(guard_writer *g, ir_expr *condition, const char *reason) {
  if (ir_is_constant(condition, 0))
    return;
  ir_builder failed = ir_build_body(&g->at, ir_put_if(&g->at, condition));
  put_free(&failed, g->held);
  ir_put_return(&failed, ir_integer(g->ir, ir_signed(32), number_of(g, reason)));
}

void guard_limit(guard_writer *g, ir_expr *index, int64_t limit) {
  ir_context *ir = g->ir;
  interval range = interval_of(&g->intervals, index);
  if (interval_within(range, (interval){-limit, limit}))
    return;
  ir_expr *shifted = ir_convert(ir, ir_unsigned(64), ir_offset(ir, index, limit));
  guard_fail_if(g, ir_lt(ir, ir_integer(ir, ir_unsigned(64), 2 * limit), shifted), too_large);
  interval_declare(&g->intervals, index, (interval){-limit, limit});
}

static ir_expr *check_part(void *data, ir_expr *e) {
  guard_writer *g = data;
  bool arithmetic = e->op == IR_ADD || e->op == IR_SUB || e->op == IR_MUL || e->op == IR_NEG;
  if (!arithmetic || !ir_same_type(e->operands[0]->type, ir_index()))
    return e;
  for (int i = 0; i < e->operand_count; i++)
    if (!interval_within(interval_of(&g->intervals, e->operands[i]), safe_to_add))
      guard_limit(g, e->operands[i], largest_tested);
  table_put(&g->intervals, e, NULL);
  if (e->op == IR_MUL && interval_is_everything(interval_of(&g->intervals, e)))
    guard_fail_if(g, ir_binary(g->ir, IR_MUL_OVERFLOWS, e->operands[0], e->operands[1]), too_large);
  return e;
}

ir_expr *guard_checked(guard_writer *g, ir_expr *e) {
  ir_rewriter rewriter = {.ir = g->ir, .done = g->checked, .visit = check_part, .data = g};
  ir_rewrite(&rewriter, e);
  g->checked = rewriter.done;
  return e;
}

ir_expr *guard_page_of(const guard_writer *g, ir_expr *address) {
  enum {
    SMALLEST_PAGE_BITS = 12
  };
  ir_type bits = ir_unsigned(address->type.bits);
  int shift = g->model->job->settings->machine.exact_loads ? 0 : SMALLEST_PAGE_BITS;
  return ir_binary(g->ir, IR_SHR, ir_convert(g->ir, bits, address), ir_integer(g->ir, bits, shift));
}

ir_expr *guard_allocate(guard_writer *g, ir_expr *bytes) {
  ir_context *ir = g->ir;
  ir_type pointer = ir_pointer(ir);
  guard_limit(g, guard_checked(g, bytes), pointer.bits < 64 ? INT32_MAX : largest_tested);
  ir_expr *size = ir_convert(ir, ir_unsigned(pointer.bits), bytes);
  ir_expr *call = ir_call(ir, pointer, ir_callee_of_builtin(ir, IR_BUILTIN_MALLOC), 1, &size);
  ir_expr *memory = ir_put_let(&g->at, "memory", call);
  guard_fail_if(g, ir_eq(ir, memory, ir_integer(ir, pointer, 0)),
                "there is no memory for its buffers");
  g->held = memory;
  return memory;
}

void guard_release(guard_writer *g) {
  put_free(&g->at, g->held);
  g->held = NULL;
}

isl_set *guard_domain_of(guard_writer *g, const nest_item *item, bool *exact) {
  isl_set *iterations = affine_iterations(g->model, item->parent);
  *exact = true;
  if (!iterations || !item->guard)
    return iterations;
  ir_expr *guard = model_lift_tests(g->model, item, item->guard);
  return model_keep_set(g->model, affine_restrict(g->model, iterations, guard, exact));
}

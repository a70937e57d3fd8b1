/* What generated code inside a region asks of the region's entry: tests, and scratch arrays. */
#include "passes/ir/build.h"
#include "passes/nest/execute.h"
#include "passes/nest/facts.h"

bool is_request(const ir_callee *callee) {
  return callee->builtin == IR_BUILTIN_REQUIRE || callee->builtin == IR_BUILTIN_SCRATCH;
}

ir_expr *execute_request(executor *run, const ir_expr *call) {
  nest_item *item = execute_add(run, ITEM_ASSUME, NULL, call->operands[0]);
  item->request = call->callee->name;
  if (call->callee->builtin == IR_BUILTIN_REQUIRE)
    return ir_undefined(run->ir, call->type);
  item->scratch = ir_new_var(run->ir, item->request, call->type);
  return ir_use(run->ir, item->scratch);
}

void request_keep(loop_nest *nest, nest_item *request) {
  arena *memory = nest->job->memory;
  if (request->scratch && !nest_is_fixed(nest, request->value))
    job_refuse(nest->job, request->location,
               arena_format(memory, "the shape of the connector '%s' changes inside the region",
                            request->request),
               "use a slice of a memstream");
  if (!ir_is_constant(request->value, 1) || request->scratch)
    list_push(memory, nest->requests, request);
}

bool nest_is_scratch(const loop_nest *nest, const ir_expr *base) {
  list_each (request, nest->requests)
    if (base->var && (*request)->scratch == base->var)
      return true;
  return false;
}

/* What code inside a region asks of the region's entry: tests, and arrays of run-time size. Such an
   array is a local whose memory comes from the heap, once for all iterations. */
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
  ir_expr *address = nest_new_local(run->nest, item->request, 0, NULL);
  item->scratch = address->var;
  item->scratch->storage_bytes = 0;
  return address;
}

void request_keep(loop_nest *nest, nest_item *request) {
  arena *memory = nest->job->memory;
  if (request->scratch && !nest_is_fixed(nest, request->value))
    job_refuse(
        nest->job, request->location,
        arena_format(memory, "the shape of '%s' changes inside the region", request->request),
        "declare an array of its largest shape before the loops, and use a part of that");
  if (request->scratch && nest->job->input->clauses.no_heap)
    job_refuse(nest->job, request->location,
               arena_format(memory, "'%s' needs the heap", request->request),
               "declare it before the loops");
  if (!ir_is_constant(request->value, 1) || request->scratch)
    list_push(memory, nest->requests, request);
}

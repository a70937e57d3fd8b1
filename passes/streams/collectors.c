/* The entry's calls that open and close the runtime's collectors, which take a chain's pushes and
   those of its reductions that the nest does not fold itself. */
#include "passes/streams/entry.h"

enum {
  ROOM_BYTES = 4096 /* for a collector and a few results; it puts more on the heap */
};

ir_expr *host_address(ir_context *ir, void *host) {
  if (!host)
    return ir_integer(ir, ir_pointer(ir), 0);
  ir_callee constant = {.name = "address", .host = host};
  return ir_call(ir, ir_pointer(ir), ir_intern_callee(ir, &constant), 0, NULL);
}

ir_expr *small_number(ir_context *ir, int value) {
  return ir_integer(ir, ir_signed(32), value);
}

/* The extents of a result, and then all its strides. */
static ir_expr *put_layout(const ir_builder *at, const flow *result) {
  ir_expr *numbers[2 * STREAM_MAX_RANK + 1] = {ir_number(at->ir, result->rank)};
  int count = 1;
  for (int d = 0; d < result->rank; d++)
    numbers[count++] = result->shape[d];
  for (int d = 0; d < result->rank + result->item_rank; d++)
    numbers[count++] = result->stride[d];
  return put_numbers(at, numbers, count);
}

ir_expr *open_collector(const ir_builder *at, const collector *c) {
  ir_context *ir = at->ir;
  const stage *s = c->stage;
  const stream_call *call = s->step->call;
  const flow *result = s->ports[c->port].memory;
  /* The entry has tested that, unless it is one result: see hazards.c. */
  bool is_apart =
      result && !ir_is_constant(flow_count(ir, result), 1) && call->sharing == STREAM_PRIVATE;
  ir_expr *arguments[] = {ir_use(ir, ir_new_storage(ir, "room", ROOM_BYTES)),
                          ir_integer(ir, size_type(ir), ROOM_BYTES),
                          host_address(ir, call->host_description),
                          small_number(ir, c->port),
                          small_number(ir, s->rank),
                          put_geometry(at, s->rank, s->shape, s->before, s->after),
                          result ? result->address
                                 : s->step->values[call->operands.items[c->port].base],
                          result ? put_layout(at, result) : host_address(ir, NULL),
                          host_address(ir, call->kernel->parameters[c->port].host_fold_in_order),
                          ir_truth(ir, is_apart)};
  ir_put_assign(
      at, c->state,
      runtime_call(ir, ir_pointer(ir), "sclk_collector_open_", COUNT_OF(arguments), arguments));
  return ir_use(ir, c->state);
}

static void close_collector(const ir_builder *at, const collector *c, ir_expr *delivers) {
  ir_context *ir = at->ir;
  ir_expr *arguments[] = {host_address(ir, c->stage->step->call->host_site), ir_use(ir, c->state),
                          delivers};
  ir_put_eval(at,
              runtime_call(ir, ir_void(), "sclk_collector_close_", COUNT_OF(arguments), arguments));
}

void drop_collectors(const ir_builder *at, const chain_writer *w) {
  list_each (c, w->collectors)
    close_collector(at, c, ir_truth(w->ir, false));
}

/* A call reports one fault at most, and then delivers none of its collections. */
static void close_stage(const chain_writer *w, const stage *s) {
  ir_context *ir = w->ir;
  ir_var *is_sound = NULL;
  list_each (c, w->collectors) {
    if (c->stage != s)
      continue;
    ir_builder at =
        is_sound ? ir_build_body(&w->at, ir_put_if(&w->at, ir_use(ir, is_sound))) : w->at;
    is_sound = is_sound ? is_sound : ir_new_var(ir, "is_sound", ir_bool());
    ir_expr *arguments[] = {host_address(ir, s->step->call->host_site), ir_use(ir, c->state)};
    ir_put_assign(
        &at, is_sound,
        runtime_call(ir, ir_bool(), "sclk_collector_check_", COUNT_OF(arguments), arguments));
  }
  list_each (c, w->collectors)
    if (c->stage == s)
      close_collector(&w->at, c, ir_use(ir, is_sound));
}

void close_collectors(const chain_writer *w) {
  list_each (s, w->plan->graph->stages)
    close_stage(w, *s);
}

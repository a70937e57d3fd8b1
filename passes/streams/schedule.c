/* Hands a chain's nest to the shared pipeline. */
#include "passes/pipeline/pipeline.h"
#include "passes/streams/entry.h"

#include <stdlib.h>

enum {
  /* Past this many loops in one run of calls, copies for wider vectors take too long to compile. */
  MOST_COPIED_PHASES = 24,
  /* In elements. Neighbours that lie further apart share no cache line. */
  FAR_STRIDE = 16,
  SMALL_NEST_PARTS = 200
};

static bool runs_across(const flow *memory) {
  if (memory->rank < 2)
    return false;
  const ir_expr *stride = memory->stride[memory->rank - 1];
  return stride->op != IR_CONSTANT ||
         llabs(stride->integer) > FAR_STRIDE * flow_element_bytes(memory);
}

/* Rings, spools and the terms of a sum have an order of their own. A large nest is only worth the
   time if its order is open to question: a body has loops, or an array's rows run across the
   nest's. */
static bool needs_scheduler(const chain_writer *w, bool force) {
  if (w->plan->phases.count > 1 || w->groups || w->spools.count > 0)
    return false;
  int rank = w->main->rank, loops = 0;
  ir_block statements = ir_all_stmts(w->ir, &w->nest->body);
  list_each (statement, statements)
    loops += (*statement)->kind == IR_FOR;
  list_each (access, w->plan->accesses)
    if (access->memory && runs_across(access->memory))
      return true;
  return force || ir_block_parts(w->ir, &w->nest->body).count <= SMALL_NEST_PARTS ||
         (rank > 1 && loops > rank);
}

/* Returns a function that runs the scheduler's form of the nest, or `planned` if a guard fails. */
static ir_function *schedule_nest(const chain_writer *w, const pipeline_settings *pipeline,
                                  ir_function *planned, region_outcome *loops) {
  ir_context *ir = w->ir;
  ir_function *nest = w->nest;
  region_outcome outcome =
      pipeline_rebuild(ir, &(region){.code = nest, .generated = true}, pipeline);
  if (outcome.verdict != REGION_REBUILT || !outcome.vectorised ||
      (loops->threaded && !outcome.threaded))
    return planned;
  *loops = outcome;
  ir_function *either = ir_new_function(ir, nest->name, ir_void(), nest->location);
  ir_expr_list arguments = {0};
  list_each (parameter, nest->parameters) {
    ir_var *own = ir_add_parameter(ir, either, (*parameter)->name, (*parameter)->type);
    list_push(ir_arena(ir), arguments, ir_use(ir, own));
  }
  ir_builder at = ir_build_function(ir, either);
  ir_expr *verdict = ir_put_let(&at, "verdict",
                                ir_call(ir, ir_signed(32), ir_callee_of_function(ir, outcome.entry),
                                        arguments.count, arguments.items));
  ir_builder declined = ir_build_body(&at, ir_put_if(&at, ir_convert(ir, ir_bool(), verdict)));
  ir_put_eval(&declined, ir_call(ir, ir_void(), ir_callee_of_function(ir, planned), arguments.count,
                                 arguments.items));
  return either;
}

ir_function *schedule_chain(const chain_writer *w, const chain_settings *settings,
                            region_outcome *loops) {
  pipeline_settings pipeline = *settings->pipeline;
  ir_machine *machine = &pipeline.machine;
  *settings->phases_made += w->plan->phases.count - 1;
  if (*settings->phases_made > MOST_COPIED_PHASES) {
    machine->isas[0] = machine->isas[machine->isa_count - 1];
    machine->isa_count = 1;
  }
  ir_function *planned = pipeline_finish(w->ir, w->nest, &pipeline, loops);
  return needs_scheduler(w, pipeline.force) ? schedule_nest(w, &pipeline, planned, loops) : planned;
}

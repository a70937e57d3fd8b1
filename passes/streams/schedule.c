/* Hands a chain's nest to the shared pipeline. */
#include "passes/codegen/codegen.h"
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

/* Whether a body has loops, or an array's rows run across the nest's. */
static bool has_open_order(const chain_writer *w) {
  int rank = w->main->rank, loops = 0;
  ir_block statements = ir_all_stmts(w->ir, &w->nest->body);
  list_each (statement, statements)
    loops += (*statement)->kind == IR_FOR;
  list_each (access, w->plan->accesses)
    if (access->memory && runs_across(access->memory))
      return true;
  return rank > 1 && loops > rank;
}

/* Rings, spools and the terms of a sum have an order of their own. A large nest is only worth the
   time if its order is open to question. */
static bool needs_scheduler(const chain_writer *w, bool force) {
  if (w->plan->phases.count > 1 || w->groups || w->spools.count > 0)
    return false;
  return force || has_open_order(w) ||
         ir_block_parts(w->ir, &w->nest->body).count <= SMALL_NEST_PARTS;
}

static void require_unit(const chain_writer *w, const ir_isa *isa) {
  ir_expr test = {.op = IR_CPU_HAS, .type = ir_bool(), .symbol = isa};
  requirement has_unit = {.holds = ir_make(w->ir, &test),
                          .cause = arena_format(ir_arena(w->ir), "the CPU lacks %s", isa->name)};
  list_push(ir_arena(w->ir), w->plan->graph->requirements, has_unit);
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
  bool is_huge = targets_cut_down(w->ir, w->nest, machine);
  if (machine->isas[0]->host && is_huge)
    require_unit(w, machine->isas[0]);
  if (is_huge || !needs_scheduler(w, pipeline.force))
    return pipeline_finish(w->ir, w->nest, &pipeline, loops);
  region nest = {.code = w->nest, .generated = true, .planned = true};
  nest.keeps_plans = has_open_order(w) ? NULL : w->bypasses;
  return pipeline_optimise(w->ir, &nest, &pipeline, loops);
}

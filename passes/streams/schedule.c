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
  SMALL_NEST_PARTS = 200,
  MOST_INTERLEAVED_PHASES = 4,
  /* In floating-point operations that each wait for the one before. A CPU looks far enough ahead to
     overlap shallow iterations by itself. */
  SHALLOW = 12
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

/* The longest chain of floating-point operations in a loop's body, and how many it has in all. */
static int depth_of(ir_context *ir, const ir_block *body, int *operations) {
  table depths = table_create(ir_arena(ir)), seen = table_create(ir_arena(ir));
  int deepest = 0;
  ir_block statements = ir_all_stmts(ir, body);
  list_each (each, statements) {
    ir_expr_list parts = {0};
    ir_collect((*each)->value, &seen, &parts);
    list_each (part, parts) {
      int *depth = arena_new(ir_arena(ir), int);
      for (int i = 0; i < (*part)->operand_count; i++) {
        const int *below = table_get(&depths, (*part)->operands[i]);
        *depth = below && *below > *depth ? *below : *depth;
      }
      bool counts = (*part)->type.kind == IR_FLOAT && (*part)->operand_count > 1;
      *operations += counts;
      *depth += counts;
      deepest = *depth > deepest ? *depth : deepest;
      if ((*part)->op != IR_VARIABLE)
        table_put(&depths, *part, depth);
    }
    if ((*each)->kind == IR_ASSIGN)
      table_put(&depths, ir_use(ir, (*each)->var), table_get(&depths, (*each)->value));
  }
  return deepest;
}

/* Whether an iteration has long chains of operations that could run side by side. */
static bool has_several_chains(const chain_writer *w) {
  ir_block statements = ir_all_stmts(w->ir, &w->nest->body);
  list_each (each, statements) {
    int operations = 0;
    int depth = (*each)->plan.vector ? depth_of(w->ir, &(*each)->body, &operations) : 0;
    if (depth >= SHALLOW && operations >= 2 * depth)
      return true;
  }
  return false;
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
  w->nest->interleaves =
      !is_huge && w->plan->phases.count <= MOST_INTERLEAVED_PHASES && has_several_chains(w);
  if (is_huge || !needs_scheduler(w, pipeline.force))
    return pipeline_finish(w->ir, w->nest, &pipeline, loops);
  region nest = {.code = w->nest, .generated = true, .planned = true};
  nest.keeps_plans = has_open_order(w) ? NULL : w->bypasses;
  return pipeline_optimise(w->ir, &nest, &pipeline, loops);
}

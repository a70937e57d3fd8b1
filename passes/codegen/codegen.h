/* From a plan back to the loop language. */
#ifndef PASSES_CODEGEN_CODEGEN_H
#define PASSES_CODEGEN_CODEGEN_H

#include "passes/codegen/storage.h"
#include "passes/ir/build.h"

/* A variable that stands for a tile's size, or the counter of a loop whose plan needs a number. */
typedef struct {
  ir_var *var;
  plan_amount amount;
} open_amount;

/* Scalar loops that carry their plans for the vectoriser, and are yet to be fitted to a vector
   unit. */
typedef struct {
  ir_function *function;
  LIST(open_amount) sizes;
  LIST(open_amount) copies;
  LIST(open_amount) most_trips;
  bool in_cache; /* they have tiles through time */
  /* If any of the nest's results is not fixed, the loops leave those at this address. */
  ir_var *results;
  int64_t result_bytes;
} planned_loops;

/* The function takes those of the region's parameters, cells and buffers that it needs. */
planned_loops codegen_loops(loop_model *model, const plan_node *plan, const storage_plan *storage);

/* The value of the nest's result at this position, once the loops have run. */
ir_expr *codegen_result(const loop_model *model, const planned_loops *loops, int position);

/* threads.c: takes the threads from the nodes whose scalars cannot be kept apart. */
void threads_fit_storage(loop_model *model, plan_node *plan, const storage_plan *storage);

/* size.c: moves the large nests of a large, vectorised function into functions of their own.
   Returns the milliseconds that GCC is likely to take for them all. */
int64_t size_divide_function(ir_context *ir, ir_function *function);

/* targets.c */

typedef struct {
  const ir_isa *isa;
  ir_function *function;
  int lanes;
  bool has_copies; /* false if the loops were too large to be unrolled as planned */
  ir_sharing threads;
  int64_t milliseconds; /* that GCC is likely to take */
} target_copy;

typedef LIST(target_copy) target_list;

/* Whether GCC will be quick enough with the least that `targets_build` can make of the loops. */
bool targets_fit_budget(ir_context *ir, const planned_loops *loops, const ir_machine *machine);

/* A vectorised copy for each vector unit that gains by having one, widest first. */
target_list targets_build(ir_context *ir, const planned_loops *loops,
                          const pipeline_settings *settings);

/* Calls the widest copy that the running CPU can. */
void targets_call(const ir_builder *at, const target_list *targets, ir_expr *const *arguments);

/* Such as "vectors of 8 (AVX-512) or 2 (SSE2)"; nothing if there are none. */
void targets_describe(text *out, const target_list *targets);

/* If `planned` is huge, leaves the machine one vector unit and has it spare code. That may be a
   unit which not every CPU has: the caller must then test for it, and have another way. */
bool targets_cut_down(ir_context *ir, const ir_function *planned, ir_machine *machine);

#endif

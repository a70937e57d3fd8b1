/* The run-time guard: tests of all that the model assumed, made before anything is changed. */
#ifndef PASSES_GUARD_GUARD_H
#define PASSES_GUARD_GUARD_H

#include "passes/codegen/codegen.h"
#include "passes/schedule/schedule.h"

/* Makes the outcome's entry, which runs the guard and then `targets`, and lists its guards.
   Where `pays` does not hold, the entry leaves the work to the original. May refuse. */
void guard_build_entry(loop_model *model, const storage_plan *storage, const planned_loops *loops,
                       const target_list *targets, gain_test pays, region_outcome *outcome);

#endif

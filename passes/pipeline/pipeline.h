/* From a region of plain loops to scheduled vector code behind a run-time guard. */
#ifndef PASSES_PIPELINE_PIPELINE_H
#define PASSES_PIPELINE_PIPELINE_H

#include "passes/pipeline/region.h"

/* The names that `dump_stage` may have for the pipeline's own stages, in order. */
#define PIPELINE_STAGES "input", "nest", "model", "dependences", "schedule", "loops", "code"

bool pipeline_dumps(const pipeline_settings *settings, const char *stage);

/* Leaves the region's own code unchanged. */
region_outcome pipeline_rebuild(ir_context *ir, const region *input,
                                const pipeline_settings *settings);

/* For generated code: returns a function with the parameters and effect of the region's code,
   which runs that code itself wherever the region or a guard is refused: as vectors, if it is
   planned. */
ir_function *pipeline_optimise(ir_context *ir, const region *input,
                               const pipeline_settings *settings, region_outcome *outcome);

/* The last stages alone, for generated loops that already carry their plans (see vector.h) and
   take no parameter by reference. Returns a function with the same parameters and effect. */
ir_function *pipeline_finish(ir_context *ir, ir_function *planned,
                             const pipeline_settings *settings, region_outcome *outcome);

#endif

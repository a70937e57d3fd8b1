/* The pipeline, as a list of stages. */
#include "passes/pipeline/pipeline.h"

#include "passes/ir/print.h"

#include <string.h>

region_outcome pipeline_rebuild(ir_context *ir, const region *input,
                                const pipeline_settings *settings) {
  const char *stage = settings->dump_stage;
  if (settings->dump && stage && (strcmp(stage, "input") == 0 || strcmp(stage, "all") == 0)) {
    text listing = text_create(ir_arena(ir));
    ir_print_program(ir, &listing, input->code);
    settings->dump("input", input->code->name, listing.bytes);
  }
  return (region_outcome){.verdict = REGION_NO_GAIN, .refusal.cause = "no stage changed it"};
}

ir_function *pipeline_optimise(ir_context *ir, const region *input,
                               const pipeline_settings *settings, region_outcome *outcome) {
  *outcome = pipeline_rebuild(ir, input, settings);
  return input->code;
}

/* Fuses consecutive calls of kernels and operators into loop nests behind a run-time guard. */
#ifndef PASSES_STREAMS_CHAIN_H
#define PASSES_STREAMS_CHAIN_H

#include "passes/pipeline/region.h"
#include "passes/streams/plan.h"

typedef struct {
  const pipeline_settings *pipeline;
  stream_oracle oracle;
  /* What is known of the ranks of connectors that earlier calls wrote. It is added to. */
  table *rank_hints;
  /* The loops over tiles that have been made so far. It is added to. */
  int *phases_made;
  /* Why no later call follows these directly, as a clause for a report. */
  const char *end_of_run;
} chain_settings;

typedef struct {
  int step_count; /* how many of the calls it stands for; at least 1 */
  /* If REGION_REBUILT, its entry does the work of those calls or else changes nothing, and its
     parameters are variables of their values. Its schedule tells of each connector. */
  region_outcome outcome;
  const char *listing; /* the stream graph and its plan, for a dump */
} fused_chain;

/* Fuses as many of the calls as it can, from the first on. Nothing runs between them. */
fused_chain chain_fuse(ir_context *ir, const stream_step *steps, int count,
                       const chain_settings *settings);

#endif

/* One region on its way through the stages, and the refusal that ends it. */
#ifndef PASSES_PIPELINE_JOB_H
#define PASSES_PIPELINE_JOB_H

#include "passes/pipeline/region.h"

typedef struct {
  ir_context *ir;
  arena *memory;
  const region *input;
  const pipeline_settings *settings;
  region_refusal refusal; /* its cause is null until something refuses */
  bool timed_out;
} pipeline_job;

/* Records the refusal unless there is one already, and returns false. */
bool job_refuse(pipeline_job *job, ir_location where, const char *cause, const char *remedy);

/* Refuses a region that has more `things` than `limit`. */
bool job_refuse_size(pipeline_job *job, const char *things, int limit);

bool job_refused(const pipeline_job *job);

#endif

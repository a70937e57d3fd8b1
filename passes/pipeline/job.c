/* Refusals. */
#include "passes/pipeline/job.h"

bool job_refuse(pipeline_job *job, ir_location where, const char *cause, const char *remedy) {
  if (!job_refused(job))
    job->refusal = (region_refusal){.location = where, .cause = cause, .remedy = remedy};
  return false;
}

bool job_refuse_size(pipeline_job *job, const char *things, int limit) {
  return job_refuse(job, 0, arena_format(job->memory, "it has more than %d %s", limit, things),
                    "mark smaller parts of it");
}

bool job_refused(const pipeline_job *job) {
  return job->refusal.cause != NULL;
}

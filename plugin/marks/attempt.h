/* One attempt to rebuild a region of the current function. */

#ifndef STREAMCLK_PLUGIN_MARKS_ATTEMPT_H
#define STREAMCLK_PLUGIN_MARKS_ATTEMPT_H

#include "plugin/marks/nests.h"
#include "plugin/marks/splice.h"

struct attempt {
  nest *const *nests; /* the outermost loops of the region */
  region_bounds bounds;
  /* How many of the marks round them, from the outermost, have had their own attempt already. */
  int marks_tried;
  int siblings;          /* as pipeline_settings has it */
  const_bitmap replaced; /* the blocks of the regions that were rebuilt before it */
};

/* Reads the region, runs the pipeline and tells the user. For a rebuilt one it emits the new code
   and sets RESULT to a new splice. */
region_verdict attempt_region(const attempt *a, splice_plan **result);

#endif

/* How the outcome of a region is counted and told, for marked loops, kernels and nodes alike. */

#ifndef STREAMCLK_PLUGIN_MARKS_OUTCOME_H
#define STREAMCLK_PLUGIN_MARKS_OUTCOME_H

#include "plugin/gcc.h"

extern "C" {
#include "passes/pipeline/region.h"
}

/* Whether regions of FUNCTION are looked at: not under `disable`, -O0 or -Og. */
bool outcome_wanted_in(tree function);

/* Whether limit= allows one more region to be rebuilt. If not, it remarks on that at WHERE. */
bool outcome_within_limit(location_t where);

/* Counts a rebuilt region against limit=, and gives its remark and, under `report`, its notes.
   SCHEDULE may be null. */
void outcome_rebuilt(location_t where, const char *summary, const char *schedule);

/* Where to show REFUSAL, for a region at WHERE: never in a system header, where GCC is silent. */
location_t outcome_refusal_place(location_t where, const region_refusal *refusal);

/* Gives the remark for a region at WHERE that stays as written, and a note under `report`. */
void outcome_left(location_t where, const region_refusal *refusal);

#endif

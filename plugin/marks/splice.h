/* Puts a call of a region's rebuilt code in front of the original, which stays as the way out for
   a guard that fails. */

#ifndef STREAMCLK_PLUGIN_MARKS_SPLICE_H
#define STREAMCLK_PLUGIN_MARKS_SPLICE_H

#include "plugin/gcc.h"

/* All that a splice needs. It holds nothing of the loop language, and outlives the region's
   context. */
struct splice_plan {
  location_t where;
  edge entry;
  basic_block join;
  auto_vec<basic_block> blocks;
  tree function;
  /* One for each parameter, as in a region_reading. */
  auto_vec<tree> values;
  auto_vec<bool> by_reference;
  tree counters; /* for `trace`, or null */
};

/* Makes the splices of the current function, whose flow graph has not changed since its regions
   were read, and brings its SSA form and its calls up to date. */
void splice_all(const vec<splice_plan *> &splices);

#endif

/* The `trace` argument: counts how each region's runs go, and prints the counts at exit. */

#ifndef STREAMCLK_PLUGIN_MARKS_TRACE_H
#define STREAMCLK_PLUGIN_MARKS_TRACE_H

#include "plugin/gcc.h"

extern "C" {
#include "passes/pipeline/region.h"
}

/* Adds the rebuilt region at WHERE to what the program prints, and returns its counters. */
tree trace_add_region(location_t where, const region_outcome *outcome);

/* Appends to CODE the counting of one run. VERDICT is what the region's entry returned. */
void trace_count(gimple_seq *code, tree counters, tree verdict);

/* Does both for a region whose entry is called from the loop language. */
region_observer trace_observe;

/* Defines the function that prints, if a region was added. No function may be current. */
void trace_finish();

#endif

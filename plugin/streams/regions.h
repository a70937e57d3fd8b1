/* Calls of kernels and operators inside marked regions. */

#ifndef STREAMCLK_PLUGIN_STREAMS_REGIONS_H
#define STREAMCLK_PLUGIN_STREAMS_REGIONS_H

#include "plugin/read/read.h"

extern "C" {
#include "passes/streams/expand.h"
}

/* Whether STATEMENT calls a kernel or an operator. */
bool is_stream_call(const gimple *statement);

/* Adds each function that makes such a call, itself or through others. */
void find_stream_callers(hash_set<tree> *callers);

/* Has the reader leave stand-ins for such calls, and list them in CALLS. */
void region_calls_claim(calling_region *calls, read_hooks *hooks);

/* Turns those of READING, a region of the current function that ends at JOIN, into loops. Returns a
   refusal with no cause if all went well. */
region_refusal region_calls_expand(ir_context *ir, calling_region *calls, region_reading *reading,
                                   basic_block join);

#endif

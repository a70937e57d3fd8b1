/* How long what a connector holds is needed. All of this works on the current function. */

#ifndef STREAMCLK_PLUGIN_STREAMS_LIFETIMES_H
#define STREAMCLK_PLUGIN_STREAMS_LIFETIMES_H

#include "plugin/streams/runs.h"

extern "C" {
#include "passes/streams/foresight.h"
#include "passes/streams/plan.h"
}

/* Says how a later call may fault. One that FOLLOWS_DIRECTLY is further down the same block. */
struct risk_judge {
  void *data;
  fault_risk (*risk_of)(void *data, gcall *later, bool follows_directly);
};

/* What becomes of what the connector at ADDRESS holds after CALL. */
connector_future future_after(gcall *call, tree address, const risk_judge *judge);

/* Whether it may be read from the start of BLOCK on, even if calls that overwrite it fault. The
   search leaves out the blocks in PASSED, which it adds to. */
bool is_read_from(basic_block block, tree address, bitmap passed);

/* Adds the blocks that may run after BLOCK, which is one of them if it lies in a loop. */
void find_blocks_after(basic_block block, bitmap reached);

/* Whether VALUE stays the same, however often the BLOCKS run. */
bool keeps_value(tree value, const_bitmap blocks);

#endif

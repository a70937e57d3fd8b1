/* Runs of stream calls in GIMPLE, and their replacement by fused code. */

#ifndef STREAMCLK_PLUGIN_STREAMS_RUNS_H
#define STREAMCLK_PLUGIN_STREAMS_RUNS_H

#include "plugin/streams/trees.h"

extern "C" {
#include "passes/streams/graph.h"
}

/* Calls in one block. Between them lie only statements that compute SSA names, and that would
   compute the same before the first call unless that faults. */
struct call_run {
  auto_vec<gcall *> calls;
  const char *end; /* why no later call follows directly */
};

/* ---- runs.cc. These work on the current function. */

/* The call that STATEMENT makes, or null. */
const stream_call *call_of_statement(const gimple *statement);

/* Appends the runs of BLOCK. It may move the initialisation of a call's variable upwards. */
void find_runs(basic_block block, vec<call_run *> *runs);

/* An address in one form, so that equal ones look alike. */
tree canonical_value(tree value);

bool may_point_into_one_object(tree a, tree b);

/* Whether what the connector at ADDRESS holds after CALL may be read. Unless DESPITE_WRITES, a call
   that writes it first hides it. */
bool is_read_after(gcall *call, tree address, bool despite_writes);

/* The same from the start of BLOCK on, leaving out the blocks in PASSED, which it adds to. */
bool is_read_from(basic_block block, tree address, bitmap passed);

/* ---- fuse.cc */

/* Gives the step of a kernel its body, or its obstacle. */
void read_kernel_body(ir_context *ir, stream_step *step);

/* ---- splice.cc */

/* Fused code that stands for the calls from `first` to `last`. */
struct chain_splice {
  gcall *first;
  gcall *last;
  tree entry;
  auto_vec<tree> values; /* for its parameters; a struct or a complex number goes by address */
  tree counters;         /* for `trace`, or null */
};

/* Makes each `if (entry(values) != 0) calls`, in the current function. */
void splice_chains(const vec<chain_splice *> &splices);

#endif

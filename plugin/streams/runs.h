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

/* The variable that VALUE is an address within, or null. */
tree variable_at(tree value);

bool passes_address(const gimple *call, tree variable);

/* ---- fuse.cc */

struct kernel;

/* The body of K, with the values PLAIN for its plain parameters; or null, with an OBSTACLE. */
const kernel_body *prepare_kernel(ir_context *ir, const kernel *k, ir_expr *const *plain,
                                  ir_location where, const char **obstacle);

/* Gives the step of a kernel its body, or its obstacle. */
void read_kernel_body(ir_context *ir, stream_step *step);

/* ---- batches.cc */

/* For the end of the pass, when it is known which kernels run apart. */
void rebuild_batches();

/* ---- teams.cc */

void give_site_a_team(tree site);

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

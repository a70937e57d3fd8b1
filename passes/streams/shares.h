/* Chains of collective calls. Their nest runs a range of rows, which are positions in dimension 0,
   and leaves the values of its runs in logs. The entry tells the library for shared streams which
   rows read which, and runs the ranges that it is given. <streamclk/shared-abi.h> has the calls. */
#ifndef PASSES_STREAMS_SHARES_H
#define PASSES_STREAMS_SHARES_H

#include "passes/streams/writer.h"

bool chain_is_collective(const stream_graph *g);

/* Gives a collective chain's writer its `rows`, and its totals their logs. Returns false, with the
   writer's obstacle set, if the chain has no such form. */
bool plan_shares(chain_writer *w);

/* The place, among those of the rows, of the run that starts at `where`. */
ir_expr *run_number(const chain_writer *w, const position *where);

/* These append to the entry, in this order. The job's stores and collectors are made between the
   first two. */
void describe_job(chain_writer *w);

/* Returns whether the job cannot start, which it does not try if it `lacks` memory. */
ir_expr *start_job(chain_writer *w, ir_expr *lacks);

/* Returns where to call the nest. */
ir_builder loop_over_rows(chain_writer *w);

#endif

/* The function that the program calls for a fused chain, and what is said about it. */
#ifndef PASSES_STREAMS_ENTRY_H
#define PASSES_STREAMS_ENTRY_H

#include "passes/streams/chain.h"
#include "passes/streams/writer.h"

/* entry.c: sets up `w` for the plan and writes the nest. Returns false, with the writer's obstacle
   set, if that cannot be done. */
bool entry_write_nest(chain_writer *w, const chain_plan *plan, const ir_machine *machine);

/* entry.c: makes the outcome's entry, which tests the guards and runs `finished`, the
   pipeline's form of the nest. */
void entry_write(chain_writer *w, ir_function *finished, region_outcome *outcome);

/* entry.c: each fills a new array of ptrdiff_t, and returns its address. */
ir_expr *put_numbers(const ir_builder *at, ir_expr *const *numbers, int count);
ir_expr *put_geometry(const ir_builder *at, int rank, ir_expr *const *shape, ir_expr *const *before,
                      ir_expr *const *after);

/* collectors.c */

/* Returns its state, which is null if there is not enough memory. */
ir_expr *open_collector(const ir_builder *at, const collector *c);
void drop_collectors(const ir_builder *at, const chain_writer *w);

/* Reports their faults, or delivers their results. */
void close_collectors(const chain_writer *w);

/* collectors.c: the address that the plugin knows as `host`, or a null pointer; and an int. */
ir_expr *host_address(ir_context *ir, void *host);
ir_expr *small_number(ir_context *ir, int value);

/* schedule.c: the nest as vector code, for each vector unit. `loops` gets what the pipeline says.
 */
ir_function *schedule_chain(const chain_writer *w, const chain_settings *settings,
                            region_outcome *loops);

/* describe.c */

/* Which calls run how. `loops` is what the pipeline says of the nest. */
const char *describe_chain(const chain_writer *w, const char *loops);

/* A line for each connector. `why_stored` completes "it is stored, because". */
const char *describe_connectors(const chain_writer *w, const char *why_stored);

const char *describe_plan(const chain_writer *w);

#endif

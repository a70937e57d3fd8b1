/* Streams, kernels and operators, as the rest of the plugin sees them.

   The front end turns each call into a call of a small function of its own, the call's site, which
   describes the arguments and hands them to the runtime. That is always correct. The pass then puts
   fused code in front of runs of such calls, and keeps the calls for whenever that declines. */

#ifndef STREAMCLK_PLUGIN_STREAMS_STREAMS_H
#define STREAMCLK_PLUGIN_STREAMS_STREAMS_H

#include "plugin/gcc.h"

#include "plugin/front/front.h"

void streams_register(const char *plugin);

/* The pass's work on the whole file. */
void streams_transform();

/* ---- For other parts of the language */

/* The type that a parameter was declared with: `float[64]` for `float w[64]`. An outer bound that
   is missing or not constant gives an array of unknown size. */
tree declared_type(tree parameter);

/* A graph is a kernel too; its blocks are not. */
bool is_kernel(const_tree function);
bool is_block(const_tree function);

/* If set, it sees each call of a kernel first, and returns null to leave it a call on streams. */
extern front_call_handler kernel_call_interceptor;

/* Why the kernel DECL cannot be applied to a single token, or null. */
const char *kernel_token_obstacle(tree decl);

/* The function that runs the kernel DECL on one element. It takes plain parameters by value and the
   others by pointer, and then a pointer to the position, which is null for a token. Outputs must
   not overlap inputs, and one that the body may leave unassigned must hold a value. */
tree kernel_element_function(location_t where, tree decl);

/* Checks that ARGUMENT, which messages call WHAT, is a stream of ELEMENT_TYPE. Returns an
   expression of type `sclk_array *` that describes its defined part, or error_mark_node. */
tree describe_argument(location_t where, tree argument, tree element_type, bool is_output,
                       const char *what);

/* Returns a `const sclk_site *` for WHERE. */
tree describe_site(location_t where);

#endif

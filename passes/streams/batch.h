/* A kernel's batch function as a vector loop, for calls that run apart or are in other files. */
#ifndef PASSES_STREAMS_BATCH_H
#define PASSES_STREAMS_BATCH_H

#include "passes/streams/body.h"

/* A function with the parameters of `sclk_kernel_info.batch`, whose body is being written. */
typedef struct {
  ir_context *ir;
  ir_function *function;
  ir_builder at;
  int parameter_count; /* of the kernel */
} batch_writer;

batch_writer batch_start(ir_context *ir, const char *name, ir_location location,
                         int parameter_count);

/* Reads the pointer that the runtime passes for a parameter. */
ir_expr *batch_slot(const batch_writer *b, int parameter);

/* Writes the loop, planned as a vector loop. `steps` has the bytes between neighbouring elements,
   for each of the body's slots but the position. */
void batch_finish(const batch_writer *b, const kernel_body *body, const int64_t *steps);

/* A batch function that is `vectorised` on a CPU with `isa`, and else the plugin's `otherwise`. */
ir_function *batch_where_supported(ir_context *ir, ir_function *vectorised, const ir_isa *isa,
                                   void *otherwise);

#endif

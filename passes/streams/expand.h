/* Turns the calls of kernels and operators inside a marked region into loops of that region. */
#ifndef PASSES_STREAMS_EXPAND_H
#define PASSES_STREAMS_EXPAND_H

#include "passes/pipeline/region.h"
#include "passes/streams/graph.h"

/* A statement that stands in the region's code for a call, or for the end of a connector's scope.
   It is an IR_EVAL, whose operands are the call's values or else the connector's contents. */
typedef struct {
  const ir_stmt *statement;
  const stream_call *call; /* null for the end of a scope */
} call_stand_in;

typedef struct {
  ir_function *code;
  LIST(call_stand_in) stand_ins;
  const ir_machine *machine;
  bool no_heap;

  void *data;
  /* Gives the step of a kernel its body, or its obstacle. */
  void (*read_body)(ir_context *ir, stream_step *step);
  /* Whether the code after the region may read the connector that this parameter points to. */
  bool (*outlives_region)(void *data, const ir_var *connector);
} calling_region;

/* Replaces the stand-ins. What the calls require becomes requests for the region's guard, and no
   connector's own store is touched. Returns a refusal with no cause if all went well. */
region_refusal expand_calls(ir_context *ir, const calling_region *input);

#endif

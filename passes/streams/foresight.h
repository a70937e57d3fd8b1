/* What can be told about the faults of calls before the program runs. */
#ifndef PASSES_STREAMS_FORESIGHT_H
#define PASSES_STREAMS_FORESIGHT_H

#include "passes/streams/graph.h"

typedef enum {
  RISK_NONE,
  RISK_OF_MEMORY, /* an array that cannot exist, or too little memory */
  RISK_OF_SHAPE,  /* shapes, ranges or offsets that do not fit */
} fault_risk;

/* How the last of `count` consecutive calls may fault, where all that `done` requires holds. */
fault_risk risk_of_fault(const stream_graph *done, const stream_step *steps, int count);

/* What is known of the shapes that connectors have at some point of a function. */
typedef struct {
  table contents; /* from a connector's address to a flow */
  table is_new;   /* the addresses of those that nothing has written yet */
} known_shapes;

known_shapes shapes_create(ir_context *ir);
known_shapes shapes_copy(const known_shapes *known);
void shapes_declare(known_shapes *known, const ir_expr *connector);
void shapes_forget(known_shapes *known, const ir_expr *connector);

/* Adds the effect of a call. If it must fail whatever its values that are not constants, says why;
   else null. A step with an obstacle may have margins that cannot be seen. */
const requirement *shapes_add_call(ir_context *ir, known_shapes *known, const stream_step *step);

#endif

/* Expressions that say at run time, roughly, how much a loop has to do. They load nothing and
   cannot fault, and an overflow only makes for a poor choice. */
#ifndef PASSES_THREADS_ESTIMATE_H
#define PASSES_THREADS_ESTIMATE_H

#include "passes/ir/ir.h"

enum {
  /* With fewer iterations than this for each thread, an inner loop may share the work better. */
  EVEN_SHARE = 6,
  VECTOR_GRAIN = 16 /* lanes */
};

typedef struct {
  ir_expr *work;    /* in operations on one lane of a vector */
  ir_expr *breadth; /* the pieces that it can be cut into to some purpose */
} loop_estimate;

/* `inner` gets the same for one run of the planned loop inside it that does most; or nulls. */
loop_estimate estimate_loop(ir_context *ir, ir_stmt *loop, loop_estimate *inner);

ir_expr *estimate_work(ir_context *ir, const ir_block *block);

/* The iterations that should stay together, for the sake of the loop's vectors and copies. */
int64_t loop_grain(const ir_stmt *loop);

/* `amount / divisor` rounded up. */
ir_expr *quotient_up(ir_context *ir, ir_expr *amount, ir_expr *divisor);

#endif

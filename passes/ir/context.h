/* The inside of a context, shared by the files of this folder only. */
#ifndef PASSES_IR_CONTEXT_H
#define PASSES_IR_CONTEXT_H

#include "passes/ir/ir.h"

struct ir_context {
  arena *memory;
  int pointer_bits;
  int var_count;
  LIST(ir_callee *) callees;
  ir_expr **exprs; /* a hash set */
  size_t expr_count;
  size_t expr_capacity;
};

/* Returns the one expression that equals `model`, unfolded. */
ir_expr *ir_intern(ir_context *ir, const ir_expr *model);

/* Returns something simpler with the value of `e`, which need not be interned, or null. */
ir_expr *ir_fold(ir_context *ir, const ir_expr *e);

#endif

/* The loop language as C-like text, for dumps and tests. */
#ifndef PASSES_IR_PRINT_H
#define PASSES_IR_PRINT_H

#include "passes/ir/ir.h"
#include "passes/support/text.h"

void ir_print_type(text *out, ir_type type);
void ir_print_expr(text *out, const ir_expr *e);
/* Prints nothing if `e` is null. */
void ir_print_after(text *out, const char *before, const ir_expr *e);
void ir_print_block(text *out, const ir_block *block, int indent);
void ir_print_function(text *out, const ir_function *function);

/* `root` and all the functions that it reaches. */
void ir_print_program(ir_context *ir, text *out, ir_function *root);

#endif

/* Searches and rewrites of expressions and statements. Each visits a shared expression once. */
#ifndef PASSES_IR_WALK_H
#define PASSES_IR_WALK_H

#include "passes/ir/ir.h"
#include "passes/support/table.h"

/* Appends to `order` every part of `e`, guards included, that is not yet in `seen`: operands
   before their users. */
void ir_collect(ir_expr *e, table *seen, ir_expr_list *order);

/* Every part of `e`, operands before their users. */
ir_expr_list ir_parts(ir_context *ir, ir_expr *e);

bool ir_mentions(ir_expr *e, const ir_var *var);
bool ir_contains_op(ir_expr *e, ir_op op);

/* A rewrite of expressions. `done` maps each part seen so far to what it became, so it can be
   seeded with replacements. `visit`, if set, is then given each other part, its operands
   already rewritten and the whole folded, and returns what takes its place. Folding can hand it
   something that it returned itself, which it must leave alone. */
typedef struct {
  ir_context *ir;
  table done;
  ir_expr *(*visit)(void *data, ir_expr *e);
  void *data;
} ir_rewriter;

ir_rewriter ir_rewriter_create(ir_context *ir);
void ir_rewriter_bind(ir_rewriter *rewriter, ir_var *var, ir_expr *value);

/* Null stays null. */
ir_expr *ir_rewrite(ir_rewriter *rewriter, ir_expr *e);

ir_expr *ir_substitute(ir_context *ir, ir_expr *e, ir_var *var, ir_expr *value);

/* A deep copy with every expression rewritten. A variable that is bound to another variable is
   renamed where it is assigned too. */
ir_block ir_rewrite_block(ir_rewriter *rewriter, const ir_block *block);

enum {
  IR_STMT_MAX_EXPRS = 5
};

/* Stores the statement's own expressions, not those of its blocks, and returns their number. */
int ir_stmt_exprs(const ir_stmt *statement, ir_expr *exprs[IR_STMT_MAX_EXPRS]);

/* Every statement of the block at any depth, each before those that it holds. */
ir_block ir_all_stmts(ir_context *ir, const ir_block *block);

/* Every expression part in the block at any depth, operands before their users. */
ir_expr_list ir_block_parts(ir_context *ir, const ir_block *block);

/* Whether any expression in the block is a vector. */
bool ir_has_vectors(ir_context *ir, const ir_block *block);

/* `root` and all the functions that it reaches, callees first. */
typedef LIST(ir_function *) ir_function_list;
ir_function_list ir_reachable_functions(ir_context *ir, ir_function *root);

#endif

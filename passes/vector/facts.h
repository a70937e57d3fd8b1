/* What a block changes, and which of its values differ from one iteration of a loop to the next. */
#ifndef PASSES_VECTOR_FACTS_H
#define PASSES_VECTOR_FACTS_H

#include "passes/ir/walk.h"

typedef struct {
  table changed;        /* each variable that is assigned, reduced into, declared or a counter */
  ir_var_list privates; /* those that are assigned or declared, in order */
  LIST(int) stored;     /* alias classes */
  bool has_effects;     /* it makes a call that may do anything */
  bool has_loops;
  bool leaves;     /* by a return, or by a break that no loop inside it takes */
  table invariant; /* answers so far */
} block_facts;

block_facts facts_of_block(ir_context *ir, const ir_block *block);

/* Of the loop's body, with its counter among the variables that change. */
block_facts facts_of_loop(ir_context *ir, const ir_stmt *loop);

bool facts_is_private(const block_facts *facts, const ir_var *var);

/* Whether `e` has one value throughout the block. */
bool facts_is_invariant(block_facts *facts, ir_expr *e);

/* Whether anything that the block reads may be stored in it. */
bool reads_what_it_stores(ir_context *ir, const ir_block *block);

bool may_alias(ir_access a, ir_access b);

/* Whether `e` itself, apart from its operands, could fault or have an effect. */
bool needs_guard(const ir_expr *e);

/* The same, of any part of it. */
bool could_fault(ir_context *ir, ir_expr *e);

/* The parts of the block's own statements, without those of the blocks inside them. */
ir_expr_list direct_parts(ir_context *ir, const ir_block *block);

/* Which values differ between iterations that run in lockstep. The others are called uniform. */
typedef struct {
  table variables; /* those that vary */
  table answers;
} variance;

variance variance_of(ir_context *ir, ir_var *counter, const ir_block *body);

/* Adds a variable that no expression asked about so far mentions. */
void variance_add(variance *lanes, ir_var *var);

/* Null does not vary. */
bool varies(variance *lanes, ir_expr *e);

#endif

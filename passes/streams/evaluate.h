/* Runs an element function on what is known at compile time, and writes down the rest. In the code
   that results, a variable keeps its value wherever an expression that mentions it is used. */
#ifndef PASSES_STREAMS_EVALUATE_H
#define PASSES_STREAMS_EVALUATE_H

#include "passes/ir/walk.h"
#include "passes/streams/body.h"

/* A piece of a slot or of a local array, which is treated as the variable `var`. */
typedef struct {
  ir_var *object;
  int64_t offset;
  ir_var *var;
  ir_var *is_stored; /* follows whether a cell of a slot has been assigned, if that is wanted */
} tracked_cell;

/* The least and the greatest value of an integer, as indices. Null is no bound. */
typedef struct {
  ir_expr *least;
  ir_expr *most;
} value_range;

typedef struct {
  ir_var *var;
  ir_expr *value;
} var_value;

typedef LIST(var_value) var_values;

typedef struct {
  ir_context *ir;
  constant_reader *read_constant;
  table slots;            /* the variables that are slots */
  const table *in_memory; /* the local arrays that stay as they are */
  bool exact_stores;
  int most_turns; /* of a loop that is unrolled */

  ir_builder at;
  table values;
  var_values trail;     /* what each assignment replaced, so that it can be undone */
  ir_var_list assigned; /* each variable as it is assigned, undone or not */
  LIST(tracked_cell) cells;
  ir_var *clash;          /* an object that is used in pieces that partly overlap */
  table ranges;           /* of the counters of loops that remain */
  struct open_loop *loop; /* the innermost one being run */
  int steps;
} evaluator;

/* Appends the code at `e->at`. Returns false if that takes too long. */
bool evaluate_function(evaluator *e, const ir_block *code);

/* Null if it has not been assigned. */
ir_expr *evaluated_value(const evaluator *e, const ir_var *var);

/* ---- Between evaluate.c and evaluate_loop.c */

typedef enum {
  FLOW_GOES_ON,
  FLOW_BREAKS,
  FLOW_UNKNOWN /* a loop that is being unrolled may end here, or not */
} control_flow;

typedef struct open_loop {
  bool is_unrolled;
  const var_values
      *exits; /* if it remains: each variable that it changes, with a use of its copy */
} open_loop;

control_flow evaluate_block(evaluator *e, const ir_block *block, int first);
ir_expr *evaluate_expr(evaluator *e, ir_expr *expression);
void evaluate_assign(evaluator *e, ir_var *var, ir_expr *value);

/* Its value, or what it holds before any assignment. */
ir_expr *evaluate_current(const evaluator *e, ir_var *var);

/* Undoes the assignments since the trail had `mark` entries, and returns their last values. */
var_values evaluate_undo(evaluator *e, int mark);

void evaluate_loop(evaluator *e, const ir_stmt *loop);
bool evaluate_is_spent(const evaluator *e);

/* Whether the block can leave the loop round it. */
bool block_breaks(const ir_block *block);

/* ---- names.c */

void name_shared_values(ir_context *ir, kernel_body *body);

/* A rewritten copy of a statement, without its blocks. */
ir_stmt *rewrite_head(ir_rewriter *rewriter, const ir_stmt *statement);
void rewrite_cells(ir_rewriter *rewriter, kernel_body *body);

/* ---- hoist.c */

/* Drops each call whose result an earlier one has given. */
void share_calls(ir_context *ir, kernel_body *body);

/* ---- reach.c */

/* Fills in what the body reads through pointers. */
void find_reaches(ir_context *ir, const table *ranges, kernel_body *body);

#endif

/* Runs loops on libgomp's threads. As in the vectoriser, whoever planned a loop has proved it
   legal, and nothing here looks at dependences.

   - `plan.threads == IR_SHARED`: any iterations may run at the same time.
   - `plan.threads == IR_WAVEFRONT`: the same, as far as the body's own calls allow. Both take the
     loop's counter and a number that rises through the body. IR_BUILTIN_AWAIT returns once all
     earlier iterations have passed that number or ended; IR_BUILTIN_PASS, which follows a wait for
     at least its own number, passes it.
   - A variable that the body assigns is private to an iteration, and so is storage that it
     declares. The loop's `otherwise` block lists the exceptions, and is never run:
     - IR_DECLARE: `var` is storage, or points to `value` bytes. Each thread needs its own.
     - IR_REDUCE: the body only folds into `var` by `reduce_op`, whose identity is `value`. The
       grouping is free, and the one that is used depends on the loop's sizes alone.
     - IR_ASSIGN: the same, but as `var = var reduce_op term`, and the terms keep their order.

   Such loops may hold each other. The sizes decide at run time which of them, if any, is shared. */
#ifndef PASSES_THREADS_THREADS_H
#define PASSES_THREADS_THREADS_H

#include "passes/ir/build.h"
#include "passes/ir/machine.h"
#include "passes/ir/walk.h"

/* In the units of estimate.c: about 40 microseconds, which is long beside waking a team. */
enum {
  THREADS_LEAST_WORK = 1 << 20
};

/* The strongest plan of any loop in the function. */
ir_sharing threads_planned(ir_context *ir, const ir_function *function);

/* Moves each such loop into a function of its own. Returns those and `function`, which are all
   still to be vectorised. */
ir_function_list threads_outline(ir_context *ir, ir_function *function, const ir_machine *machine);

/* Appends a call of IR_BUILTIN_AWAIT or IR_BUILTIN_PASS. */
void threads_put_pace(const ir_builder *at, ir_builtin what, ir_var *counter, ir_expr *number);

/* How many threads a planned loop could have here. It must be the whole value of an assignment, in
   a function that has such a loop. */
ir_expr *threads_at_hand(ir_context *ir);

/* Appends a clause to the loop's `otherwise` block. */
void threads_add_clause(ir_context *ir, ir_stmt *loop, ir_stmt clause);

#endif

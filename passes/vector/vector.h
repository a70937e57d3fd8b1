/* Carries out the loop plans of a scheduled function: vectors, register tiles and reductions.

   The scheduler has proved each plan legal, so nothing here looks at dependences.

   - `plan.vector`: consecutive iterations may run in lockstep, each statement of the body for all
     lanes before the next statement, a statement's loads before its store. The body may hold
     loops whose bounds are the same in all lanes. A variable that the body assigns is private to
     an iteration, unless by IR_REDUCE.
   - `plan.copies`, if above 1: that many iterations, or that many vectors of them, run in lockstep
     in the same way (unroll and jam). A loop with copies may enclose a vector loop, which makes a
     register tile; no vector loop encloses another.
   - `plan.slope`, if positive: the body is one loop, and consecutive iterations may run in lockstep
     if each lags that many iterations of the inner loop behind the one before.
   - Lockstep is legal for any smaller number too, and so is the plain order.
   - Where a vector loop has a `guard` and that holds, nothing will soon read what it stores, so the
     stores may bypass the cache. The loop runs either way.
   - A load and store with `access.exclusive` and an address that is invariant in the innermost
     loop round them stay in a register through that loop.

   Addresses, bounds and tests of counters arrive as index arithmetic written directly on the
   counters and on variables that the nest does not assign, and none of it wraps.

   IR_REDUCE folds with IR_ADD, IR_MUL, IR_MIN, IR_MAX, IR_AND, IR_OR or IR_XOR into a variable
   that the loop does not otherwise use. Floating-point results must not depend on the vector
   width or on `copies`. So a vector loop deals its iterations in turn, counting from its lower
   bound, to a number of partial results that depends on the type alone, even where there are no
   vectors, and folds those in a fixed order. */
#ifndef PASSES_VECTOR_VECTOR_H
#define PASSES_VECTOR_VECTOR_H

#include "passes/ir/machine.h"

/* The most iterations of a loop with a slope that run together. */
enum {
  DIAGONAL_ROWS = 16
};

typedef struct {
  int lanes; /* the most that any loop got; 0 if none became a vector loop */
} vector_outcome;

/* Rewrites the function's body for `isa`. Afterwards it has no plans and no IR_REDUCE. If
   `in_cache`, its loops mostly sweep what they have just swept, and prefetches would slow them. */
vector_outcome vectorise_function(ir_context *ir, ir_function *function, const ir_machine *machine,
                                  const ir_isa *isa, bool in_cache);

/* Whether a loop that stores that many bytes to each array is long enough to bypass the cache. */
ir_expr *vector_row_may_bypass(ir_context *ir, ir_expr *bytes);

#endif

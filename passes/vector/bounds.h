/* Gathers inequalities on a loop's counter, and finds the iterations where all of them hold. */
#ifndef PASSES_VECTOR_BOUNDS_H
#define PASSES_VECTOR_BOUNDS_H

#include "passes/vector/stages.h"

typedef struct {
  vectoriser *v;
  const ir_stmt *loop;
  block_facts facts;
  variance moving;           /* which values mention the counter */
  table inner_loops;         /* by their counters */
  LIST(linear_sum) required; /* none may be negative; they may be dropped from the end */
  ir_expr *provided;         /* what else must hold, of invariants alone */
} interior_bounds;

interior_bounds bounds_create(vectoriser *v, const ir_stmt *loop);

bool bounds_moves(interior_bounds *b, ir_expr *e);

/* Whether `e` is invariant and cannot fault. */
bool bounds_is_known_before(interior_bounds *b, ir_expr *e);

/* How the index `e` changes with the counter; 0 also if that is not by a constant. */
int64_t bounds_stride(interior_bounds *b, ir_expr *e);

/* The value of an integer as an index, with sums in narrower types opened up by requiring that they
   do not wrap. Null if it mentions the counter other than in a sum. */
ir_expr *bounds_exact(interior_bounds *b, ir_expr *e);

/* Requires `small <= large` of two indices. Returns false if that is no bound on the counter. */
bool bounds_require(interior_bounds *b, ir_expr *small, ir_expr *large);

/* The least value of an index in the iteration `counter`, or null unless that is known before. */
ir_expr *bounds_least_at(interior_bounds *b, ir_expr *index, ir_expr *counter);

/* Sets the interior's `start`, `end` and `exists`. */
void bounds_solve(interior_bounds *b, loop_interior *interior);

#endif

/* Constraints on unknown clocks, and their solution. Clocks are numbered from 0. */
#ifndef PASSES_CLOCKS_SYSTEM_H
#define PASSES_CLOCKS_SYSTEM_H

#include "passes/clocks/algebra.h"
#include "passes/equations/order.h"

enum {
  CLOCK_DEFAULT_BURST = 64,
  CLOCK_MAX_BURST = 1 << 20
};

/* With a word, `made = source on w`. With none it is a buffer: `made <: source`. Either way `made`
   is the clock on which tokens are offered, and the other side that on which they are wanted. */
typedef struct {
  int made;
  int source;
  const word *w;
  int origin; /* the caller's own */
} clock_constraint;

/* Tokens on `to` are computed from those of the same instant on `from`, unless `buffer`, the index
   of a constraint or -1, is loose. No cycle of such flows may remain. */
typedef struct {
  int from;
  int to;
  int buffer;
} clock_flow;

typedef struct {
  int clock_count;
  int instants;  /* the clock that is `(1)`, by which others are pinned */
  int64_t burst; /* the most tokens in an instant that inference may choose */
  /* When they cannot all hold, the first that cannot join those before it takes the blame. */
  LIST(clock_constraint) constraints;
  LIST(clock_flow) flows;
} clock_system;

typedef enum {
  CLOCKS_SOLVED,
  CLOCKS_CONFLICT,
  CLOCKS_CYCLE,
  CLOCKS_TOO_LARGE,
} clock_verdict;

typedef struct {
  clock_verdict verdict;
  /* A word for each clock. After a conflict they satisfy the constraints before the one blamed,
     and after a cycle all constraints. Null until clocks_explain. */
  const word **clocks;
  word_fit *fits; /* for each of those constraints that is a buffer */
  int blamed;
  bool rates_differ;    /* the conflict is one of rates, which no choice of words could end */
  int64_t burst_needed; /* a larger burst that would end the conflict, or 0 */
  int_list cycle;       /* of clocks, each flowing into the next */
} clock_solution;

/* Finds clocks with the least delays, and as few tokens in an instant as it can. */
clock_solution clocks_solve(arena *memory, const clock_system *system);

/* After a conflict or a cycle, looks again and fills in all that says why. */
clock_solution clocks_explain(arena *memory, const clock_system *system);

#endif

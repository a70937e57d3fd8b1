/* The versions of a vector loop's body, and how each is best run. */
#ifndef PASSES_VECTOR_FORM_H
#define PASSES_VECTOR_FORM_H

#include "passes/vector/lockstep.h"

typedef struct {
  ir_block scalar;
  ir_block predicated;
  int64_t period;
  ir_expr *phase;
  int lane_bits;
  int lanes; /* of one vector; 0 if it stays scalar */
  int copies;
  int64_t cost; /* of as many iterations as a vector has bytes */
  bool masks_rest;
  bool masks_freely; /* whether masking is about as fast for whole vectors too */
  bool repeatable;   /* whether running an iteration again changes nothing */
  int64_t size;      /* of the code for one vector */
} body_form;

/* One vector loop while it is rewritten. */
typedef struct {
  vectoriser *v;
  ir_context *ir;
  const ir_stmt *loop;
  ir_var *first; /* counts the vectors' first lanes */
  reduction_set reductions;
} shaper;

/* For a body whose quotients of the counter repeat as `loop_interior` says. */
body_form form_of(shaper *s, const ir_block *body, int64_t period, ir_expr *phase);

/* The body for that many lanes, which stop at `limit` if that is given. Fills in `l`. It cannot
   fail for a form that has lanes, up to all of its copies. */
bool widen_form(shaper *s, const body_form *form, int lanes, ir_expr *limit, lockstep *l,
                ir_block *result);

#endif

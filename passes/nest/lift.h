/* Lifts C's integer arithmetic, with its many widths and its wrap-around, to index arithmetic
   in canonical form. Where the two agree only if nothing wraps, that becomes an assumption. */
#ifndef PASSES_NEST_LIFT_H
#define PASSES_NEST_LIFT_H

#include "passes/nest/nest.h"

typedef struct {
  loop_nest *nest;
  const nest_item *place; /* gives assumptions their loop and location */
  ir_expr *guard;         /* under which the value matters */
  nest_items assumptions; /* made so far */
  /* In a loop's own test even a narrow counter is taken not to wrap. Elsewhere a cast to a byte
     or a short is more likely meant to. */
  bool in_exit_test;
  int steps;
} lifter;

lifter lifter_create(loop_nest *nest, const nest_item *place);

/* The indices that a type's values can be lifted to. */
interval lift_range_of(ir_type type);

/* Adds an assumption, unless the types already prove it. */
void lift_assume(lifter *lift, ir_expr *index, interval range);

/* Appends the assumptions made so far. */
void lift_keep(const lifter *lift, nest_items *items);

/* An index or address that equals `e` in the bits that `e` has. */
ir_expr *lift_modular(lifter *lift, ir_expr *e);

/* An index with the value of `e`, or null. */
ir_expr *lift_exact(lifter *lift, ir_expr *e);

/* The right operand of a comparison of integers or pointers less its left one, or null. */
ir_expr *lift_difference(lifter *lift, const ir_expr *comparison);

/* The same truth value, with comparisons of indices wherever they can be had. */
ir_expr *lift_condition(lifter *lift, ir_expr *condition);

#endif

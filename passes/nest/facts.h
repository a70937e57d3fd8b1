/* What the variables of a nest stand for, and so what an expression depends on. */
#ifndef PASSES_NEST_FACTS_H
#define PASSES_NEST_FACTS_H

#include "passes/algebra/poly.h"
#include "passes/nest/nest.h"

/* At most one member is set. A variable with no role keeps one value throughout the region. */
typedef struct {
  nest_loop *counter_of;
  nest_item *result_of; /* a load or a call */
  nest_local *local;
  bool carried; /* stands for a value at the start of an iteration, until that is worked out */
} var_role;

void nest_set_role(loop_nest *nest, ir_var *var, var_role role);

/* All zeros unless `e` is a variable with a role. */
var_role nest_role(const loop_nest *nest, const ir_expr *e);

typedef struct {
  int newest; /* the highest id of a variable with a role; -1 for none */
  int depth;  /* of the innermost loop whose counter is in it */
  bool data;  /* it depends on memory or on a call */
} expr_facts;

expr_facts nest_facts(loop_nest *nest, const ir_expr *e);

/* Whether it has one value throughout the region. */
bool nest_is_fixed(loop_nest *nest, const ir_expr *e);

/* Splits a term into its fixed atoms, with the coefficient, and the others. */
void nest_split_term(loop_nest *nest, const poly_term *term, poly_term *fixed, poly_term *varying);

/* Whether an index is a sum of fixed multiples of counters, and of their minima, maxima, selects,
   quotients and remainders: whether its extremes can be found without running the loops. */
bool nest_is_tame(loop_nest *nest, ir_expr *index);

/* The address that `e` is loaded from, or null if it is no load. */
ir_expr *nest_loaded_from(const loop_nest *nest, const ir_expr *e);

/* The declared object that an address lies in, or null. */
ir_var *nest_object_of(const loop_nest *nest, ir_expr *address);

/* The name that the user knows an address's array by. */
const char *nest_name_of(const loop_nest *nest, ir_expr *address);

/* The parts of a guard that must all hold. Null has none. */
ir_expr_list nest_conjuncts(const loop_nest *nest, ir_expr *guard);

/* Whether `strong` plainly implies `weak`. */
bool nest_implies(const loop_nest *nest, ir_expr *strong, ir_expr *weak);

/* The guard that holds where either does, without what the two share being tested twice. */
ir_expr *nest_either(const loop_nest *nest, ir_expr *a, ir_expr *b);

/* Whether that is just what they share, as for the two arms of a branch. */
bool nest_are_complementary(const loop_nest *nest, ir_expr *a, ir_expr *b);

#endif

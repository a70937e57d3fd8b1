/* From isl back to expressions: what can only be known at run time is computed there. */
#ifndef PASSES_MODEL_BOUNDS_H
#define PASSES_MODEL_BOUNDS_H

#include "passes/model/model.h"

/* Both ends are included, and are 0 unless `exists`. `low` is null if there is no bound. */
typedef struct {
  ir_expr *exists;
  ir_expr *low;
  ir_expr *high;
} value_bounds;

/* Bounds on the one dimension of `values`, which it takes. */
value_bounds bounds_of_set(loop_model *model, isl_set *values);

/* The same for a convex set without divisions, where `exists` is left null and an empty set has
   its low end above its high one, unless its parameters alone rule it out. */
value_bounds bounds_of_piece(loop_model *model, isl_basic_set *values);

/* Bounds on a tame index over `domain`. */
value_bounds bounds_of_index(loop_model *model, isl_set *domain, ir_expr *index);

/* How many values lie between the ends; any number unless they exist. */
ir_expr *bounds_count(ir_context *ir, value_bounds bounds);

/* What covers both. */
value_bounds bounds_join(ir_context *ir, value_bounds a, value_bounds b);

/* Whether the parameters lie in `set`, which it takes; exact. */
ir_expr *bounds_condition(loop_model *model, isl_set *set);

/* The value of `aff` with all its dimensions taken as 0. */
ir_expr *bounds_constant_part(loop_model *model, isl_aff *aff);

#endif

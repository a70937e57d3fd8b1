/* From index expressions to isl. A counter is the dimension of its loop's depth. */
#ifndef PASSES_MODEL_AFFINE_H
#define PASSES_MODEL_AFFINE_H

#include "passes/model/model.h"

/* The isl name of an expression, which `affine_expr_of_id` gives back. */
isl_id *affine_id(const loop_model *model, ir_expr *e);
ir_expr *affine_expr_of_id(isl_id *id);

/* The value of `e` as a function on `domain`'s space, with `e` itself as a parameter. */
isl_aff *affine_parameter(const loop_model *model, isl_set *domain, ir_expr *e);

/* An index as a function on `domain`, or null if it is not piecewise affine in few pieces. */
isl_pw_aff *affine_value(loop_model *model, isl_set *domain, ir_expr *index);

/* The part of `domain` where `condition` holds, or null likewise. */
isl_set *affine_condition(loop_model *model, isl_set *domain, ir_expr *condition);

/* At least the part of `domain` where `guard` holds; `*exact` says whether no more. */
isl_set *affine_restrict(loop_model *model, isl_set *domain, ir_expr *guard, bool *exact);

/* From each point of `domain` to at least the value that `index` has there. */
isl_map *affine_relation(loop_model *model, isl_set *domain, ir_expr *index);

/* The iterations of `loop` and those round it, or null after a refusal. The model keeps it. */
isl_set *affine_iterations(loop_model *model, nest_loop *loop);

#endif

/* What regrouped updates need when their code is written. */
#ifndef PASSES_MODEL_REDUCTIONS_H
#define PASSES_MODEL_REDUCTIONS_H

#include "passes/model/model.h"

/* The value that `op` leaves every other value alone with. */
ir_expr *reduction_identity(ir_context *ir, ir_op op, ir_type type);

/* The statement's action that is a regroupable update through `access`, or null. */
const model_action *reduction_of(const model_access *access);

/* Whether the access stores such an update, and a loop over dimension d could gather its
   contributions and store them once. */
bool reduction_can_gather(const model_access *access, int d);

#endif

/* The shortcut of a plan: see runtime/node/plan.h. */
#ifndef PASSES_NODES_SHORTCUT_H
#define PASSES_NODES_SHORTCUT_H

#include "passes/nodes/node.h"

/* Returns null for a node that is too large for one, or has stages that only a sweep can fire. */
ir_function *shortcut_build(ir_context *ir, const compiled_node *node);

/* The same for the feedback loop that ends with a stage. */
ir_function *shortcut_build_for_cycle(ir_context *ir, const compiled_node *node, const stage *last);

#endif

/* Token functions while they are being built. */

#ifndef STREAMCLK_PLUGIN_NODES_DRAFT_H
#define STREAMCLK_PLUGIN_NODES_DRAFT_H

#include "plugin/nodes/body.h"

struct token_draft {
  location_t where;
  tree decl;
  token_function *function;
  auto_vec<tree> parameters;
  LIST(bool) by_value;
};

/* RESULT is the type of the one result, or void if there are others. */
void draft_start(token_draft *d, location_t where, const char *name, tree result);

/* Adds a parameter, and returns the token that it holds or points to. */
tree draft_add_parameter(token_draft *d, const char *name, tree type, bool by_value);

/* Defines the function, with VALUE as its one result. */
const token_function *draft_finish_with_value(token_draft *d, tree value, tree type);

/* Adds the operation, and returns its wire. */
int apply_function(node_body *body, location_t where, const token_function *function,
                   int_list operands, tree type);

/* KEY is a constant expression, or the function that is called. Returns null if it is new. */
const token_function *find_known_function(tree key, tree type);

const token_function *remember_function(tree key, tree type, const token_function *function);

#endif

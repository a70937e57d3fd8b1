/* Checks on the arguments of a call that is an equation. */

#include "plugin/gcc.h"

#include "plugin/equations/equations.h"

tree converted_to(location_t where, tree type, tree argument) {
  type = TYPE_MAIN_VARIANT(type);
  if (same_type(type, TREE_TYPE(argument)))
    return folded(argument);
  where = location_or(argument, where);
  tree target = build_decl(where, VAR_DECL, get_identifier("argument"), type);
  tree assigned = build_modify_expr(where, target, NULL_TREE, NOP_EXPR, where, argument, NULL_TREE);
  return TREE_CODE(assigned) == MODIFY_EXPR ? folded(TREE_OPERAND(assigned, 1)) : error_mark_node;
}

bool check_count_of_arguments(location_t where, tree callee, unsigned wanted, unsigned given) {
  if (given == wanted)
    return true;
  diagnose_error(where,
                 diagnostic_text("'%s' takes %u argument%s, but is given %u", name_of(callee),
                                 wanted, wanted == 1 ? "" : "s", given),
                 "pass one for each parameter, outputs included");
  diagnose_note(DECL_SOURCE_LOCATION(callee), "declared here");
  return false;
}

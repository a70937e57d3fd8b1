/* C types as the types of tokens, and the checks that all calls of nodes share. */

#include "plugin/gcc.h"

#include "plugin/nodes/node.h"

static const int largest_alignment = 64;

bool is_scalar_token(tree type) {
  if (SCALAR_FLOAT_TYPE_P(type))
    return TYPE_MAIN_VARIANT(type) == float_type_node ||
           TYPE_MAIN_VARIANT(type) == double_type_node;
  return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && int_size_in_bytes(type) <= 8;
}

token_type token_type_of(tree type) {
  token_type token = {int_size_in_bytes(type), TYPE_ALIGN_UNIT(type), ir_void()};
  int bits = (int)token.bytes * BITS_PER_UNIT;
  if (!is_scalar_token(type))
    return token;
  if (POINTER_TYPE_P(type))
    token.scalar = {IR_POINTER, bits, 1, nullptr};
  else if (SCALAR_FLOAT_TYPE_P(type))
    token.scalar = ir_float(bits);
  else
    token.scalar = TYPE_UNSIGNED(type) ? ir_unsigned(bits) : ir_signed(bits);
  return token;
}

const char *token_obstacle(tree type) {
  if (type == error_mark_node || !COMPLETE_TYPE_P(type) || TREE_CODE(type) == FUNCTION_TYPE ||
      int_size_in_bytes(type) <= 0 || variably_modified_type_p(type, NULL_TREE))
    return "has no constant size";
  if (int_size_in_bytes(type) > NETWORK_MAX_STATE_BYTES)
    return "is too large for a node's state of 1 GiB";
  return TYPE_ALIGN_UNIT(type) > largest_alignment ? "is aligned to more than 64 bytes" : nullptr;
}

tree converted_to(location_t where, tree type, tree argument) {
  type = TYPE_MAIN_VARIANT(type);
  if (same_type(type, TREE_TYPE(argument)))
    return folded(argument);
  where = location_or(argument, where);
  tree target = build_decl(where, VAR_DECL, get_identifier("argument"), type);
  tree assigned = build_modify_expr(where, target, NULL_TREE, NOP_EXPR, where, argument, NULL_TREE);
  return TREE_CODE(assigned) == MODIFY_EXPR ? folded(TREE_OPERAND(assigned, 1)) : error_mark_node;
}

bool check_argument_count(location_t where, tree callee, const port_list *ports,
                          vec<tree, va_gc> *arguments, unsigned skipped) {
  unsigned given = vec_safe_length(arguments) - skipped;
  if (given == (unsigned)ports->count)
    return true;
  diagnose_error(where,
                 diagnostic_text("'%s' takes %d argument%s, but is given %u", name_of(callee),
                                 ports->count, ports->count == 1 ? "" : "s", given),
                 "pass one for each parameter, outputs included");
  diagnose_note(DECL_SOURCE_LOCATION(callee), "declared here");
  return false;
}

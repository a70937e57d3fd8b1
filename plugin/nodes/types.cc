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

bool check_argument_count(location_t where, tree callee, const port_list *ports,
                          vec<tree, va_gc> *arguments, unsigned skipped) {
  return check_count_of_arguments(where, callee, ports->count,
                                  vec_safe_length(arguments) - skipped);
}

/* Follows an lvalue, or a pointer, back to a variable and a constant offset into it. */

#include "plugin/gcc.h"

#include "plugin/equations/equations.h"

static const int64_t outside_everything = INT64_MIN / 4;

static bool add_offset(constant_names names, tree count, int64_t scale, lvalue_root *root) {
  tree value = fold_constants(names, count);
  if (!value || TREE_CODE(value) != INTEGER_CST)
    return false;
  int64_t bytes;
  if (__builtin_mul_overflow(tree_to_shwi(fold_convert(ssizetype, value)), scale, &bytes) ||
      __builtin_add_overflow(root->offset, bytes, &root->offset) ||
      root->offset > -outside_everything)
    root->offset = outside_everything;
  return true;
}

bool find_root_of_pointer(constant_names names, tree pointer, lvalue_root *root) {
  pointer = unconverted(pointer);
  switch (TREE_CODE(pointer)) {
  case SAVE_EXPR:
    return find_root_of_pointer(names, TREE_OPERAND(pointer, 0), root);
  case ADDR_EXPR:
    return find_root_of_lvalue(names, TREE_OPERAND(pointer, 0), root);
  case POINTER_PLUS_EXPR:
    return find_root_of_pointer(names, TREE_OPERAND(pointer, 0), root) &&
           add_offset(names, TREE_OPERAND(pointer, 1), 1, root);
  default:
    *root = {pointer, true, false, 0};
    return DECL_P(pointer);
  }
}

bool find_root_of_lvalue(constant_names names, tree lvalue, lvalue_root *root) {
  switch (TREE_CODE(lvalue)) {
  case ARRAY_REF:
    return find_root_of_lvalue(names, TREE_OPERAND(lvalue, 0), root) &&
           add_offset(names, TREE_OPERAND(lvalue, 1), int_size_in_bytes(TREE_TYPE(lvalue)), root);
  case COMPONENT_REF:
    if (DECL_BIT_FIELD_TYPE(TREE_OPERAND(lvalue, 1)) ||
        !find_root_of_lvalue(names, TREE_OPERAND(lvalue, 0), root))
      return false;
    root->is_in_member = true;
    return add_offset(names, byte_position(TREE_OPERAND(lvalue, 1)), 1, root);
  case INDIRECT_REF:
    return find_root_of_pointer(names, TREE_OPERAND(lvalue, 0), root);
  default:
    *root = {lvalue, false, false, 0};
    return DECL_P(lvalue);
  }
}

bool root_names_items(const lvalue_root *root, tree type) {
  return root->is_pointer == (TREE_CODE(root->decl) == PARM_DECL && TREE_CODE(type) == ARRAY_TYPE);
}

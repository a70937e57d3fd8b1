/* Finds the constants in a block, and the parts of its variables that expressions name. */

#include "plugin/gcc.h"

#include "plugin/graphs/block.h"

static tree value_of_name(const void *reader, tree decl) {
  if (const block_name *name = ((block_reader *)reader)->names.get(decl))
    return name->constant;
  if (!VAR_P(decl) || !is_global_var(decl) || DECL_WEAK(decl))
    return NULL_TREE;
  tree item = strip_array_types(TREE_TYPE(decl));
  bool is_fixed = TYPE_READONLY(item) && !TYPE_VOLATILE(item);
  return is_fixed && DECL_INITIAL(decl) != error_mark_node ? DECL_INITIAL(decl) : NULL_TREE;
}

tree block_constant(block_reader *r, tree expression) {
  return fold_constants({value_of_name, r}, expression);
}

struct byte_place {
  int variable;
  int64_t offset;
};

static tree type_of(const block_reader *r, int variable) {
  return (tree)r->unit->variables.items[variable].type;
}

static bool find_variable(block_reader *r, const lvalue_root *root, byte_place *found) {
  const block_name *name = r->names.get(root->decl);
  if (!name || name->variable < 0)
    return false;
  *found = {name->variable, root->offset};
  return root_names_items(root, type_of(r, name->variable));
}

static bool find_address(block_reader *r, tree pointer, byte_place *found) {
  lvalue_root root;
  return find_root_of_pointer({value_of_name, r}, pointer, &root) && find_variable(r, &root, found);
}

static bool find_lvalue(block_reader *r, tree lvalue, byte_place *found) {
  lvalue_root root;
  return find_root_of_lvalue({value_of_name, r}, lvalue, &root) && find_variable(r, &root, found);
}

static bool to_items(const block_reader *r, byte_place bytes, tree type, block_place *found) {
  if (POINTER_TYPE_P(type))
    type = kept_type(type);
  int first = item_at_offset(type_of(r, bytes.variable), bytes.offset, type);
  if (first >= 0)
    *found = {{bytes.variable, first, items_in(type)}, type};
  return first >= 0;
}

bool find_block_place(block_reader *r, tree lvalue, block_place *found) {
  byte_place bytes;
  if (!find_lvalue(r, lvalue, &bytes))
    return false;
  if (bytes.offset < 0 ||
      (bytes.offset > 0 && bytes.offset >= int_size_in_bytes(type_of(r, bytes.variable)))) {
    refuse_in_block(r, location_or(lvalue, r->where),
                    diagnostic_text("this index is outside '%s'",
                                    r->unit->variables.items[bytes.variable].name),
                    "keep it within the array; a condition on constants may rule it out");
    return false;
  }
  return to_items(r, bytes, TREE_TYPE(lvalue), found);
}

bool find_pointed_block_place(block_reader *r, tree pointer, tree type, block_place *found) {
  byte_place bytes;
  return find_address(r, pointer, &bytes) && to_items(r, bytes, type, found);
}

/* The address of a row, a member or a scalar reaches that. The address of an array's item, or one
   with an offset, reaches the whole variable. */
bool find_reach(block_reader *r, tree pointer, block_place *reach, int64_t *offset) {
  byte_place bytes;
  if (!POINTER_TYPE_P(TREE_TYPE(pointer)) || !find_address(r, pointer, &bytes))
    return false;
  pointer = tree_strip_nop_conversions(pointer);
  tree object = TREE_CODE(pointer) == ADDR_EXPR ? TREE_OPERAND(pointer, 0) : NULL_TREE;
  tree type = object ? TREE_TYPE(object) : NULL_TREE;
  *offset = 0;
  if (object && (TREE_CODE(type) == ARRAY_TYPE || TREE_CODE(object) == COMPONENT_REF) &&
      to_items(r, bytes, type, reach))
    return true;
  *reach = {flow_whole(r->unit, bytes.variable), type_of(r, bytes.variable)};
  *offset = bytes.offset;
  return true;
}

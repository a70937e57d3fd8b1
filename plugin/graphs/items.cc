/* Numbers the items of a type. Equations define arrays and structs item by item, and the bytes
   between items belong to none. */

#include "plugin/gcc.h"

#include "plugin/graphs/block.h"

static bool is_taken_apart(tree type) {
  if (TREE_CODE(type) == ARRAY_TYPE)
    return int_size_in_bytes(type) > 0;
  if (TREE_CODE(type) != RECORD_TYPE)
    return false;
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
    if (DECL_BIT_FIELD_TYPE(field) || int_size_in_bytes(TREE_TYPE(field)) <= 0)
      return false;
  return TYPE_FIELDS(type);
}

int items_in(tree type) {
  if (!is_taken_apart(type))
    return 1;
  int64_t count = 0;
  if (TREE_CODE(type) == ARRAY_TYPE)
    count = tree_to_shwi(extent_of(type)) * items_in(TREE_TYPE(type));
  else
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      count += items_in(TREE_TYPE(field));
  return (int)MIN(count, (int64_t)FLOW_MOST_ITEMS + 1);
}

bool are_alike(tree a, tree b) {
  if (POINTER_TYPE_P(a) && POINTER_TYPE_P(b))
    return are_alike(TREE_TYPE(a), TREE_TYPE(b));
  if (TREE_CODE(a) != ARRAY_TYPE || TREE_CODE(b) != ARRAY_TYPE)
    return TREE_CODE(a) == TREE_CODE(b) && same_type(a, b);
  bool varies = int_size_in_bytes(a) < 0 || int_size_in_bytes(b) < 0;
  return (varies || tree_int_cst_equal(extent_of(a), extent_of(b))) &&
         are_alike(TREE_TYPE(a), TREE_TYPE(b));
}

int item_at_offset(tree type, int64_t offset, tree part_type) {
  if (offset == 0 && are_alike(type, part_type))
    return 0;
  if (!is_taken_apart(type) || offset < 0 || offset >= int_size_in_bytes(type))
    return -1;
  int before = 0;
  tree inner = TREE_TYPE(type);
  if (TREE_CODE(type) == ARRAY_TYPE) {
    before = (int)(offset / int_size_in_bytes(inner)) * items_in(inner);
    offset %= int_size_in_bytes(inner);
  } else {
    tree field = TYPE_FIELDS(type);
    for (; DECL_CHAIN(field) && int_byte_position(DECL_CHAIN(field)) <= offset;
         field = DECL_CHAIN(field))
      before += items_in(TREE_TYPE(field));
    inner = TREE_TYPE(field);
    offset -= int_byte_position(field);
  }
  int within = item_at_offset(inner, offset, part_type);
  return within < 0 ? -1 : before + within;
}

/* Goes one level into *TYPE, towards item *FIRST. Returns the index or the field. */
static tree step_inside(tree *type, int *first) {
  if (TREE_CODE(*type) == ARRAY_TYPE) {
    *type = TREE_TYPE(*type);
    int index = *first / items_in(*type);
    *first %= items_in(*type);
    return index_constant(index);
  }
  tree field = TYPE_FIELDS(*type);
  for (; *first >= items_in(TREE_TYPE(field)); field = DECL_CHAIN(field))
    *first -= items_in(TREE_TYPE(field));
  *type = TREE_TYPE(field);
  return field;
}

tree part_of(tree whole, int first, tree part_type) {
  tree type = TREE_TYPE(whole);
  while (is_taken_apart(type) && !(part_type && are_alike(type, part_type))) {
    tree key = step_inside(&type, &first);
    whole = TREE_CODE(key) == FIELD_DECL
                ? build3(COMPONENT_REF, type, whole, key, NULL_TREE)
                : build4(ARRAY_REF, type, whole, key, NULL_TREE, NULL_TREE);
  }
  return whole;
}

const char *spell_part(void *whole_type, int first, int count) {
  const char *path = "";
  for (tree type = (tree)whole_type; items_in(type) > count && is_taken_apart(type);) {
    tree key = step_inside(&type, &first);
    if (TREE_CODE(key) != FIELD_DECL)
      path = diagnostic_text("%s[%ld]", path, (long)tree_to_shwi(key));
    else if (DECL_NAME(key))
      path = diagnostic_text("%s.%s", path, name_of(key));
  }
  return path;
}

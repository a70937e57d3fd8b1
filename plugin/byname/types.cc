/* C types as the `sclk_type` constants of descriptions. */

#include "plugin/gcc.h"

#include "plugin/byname/offer.h"

extern "C" {
#include "passes/support/text.h"
}

/* Nested structs can have names of exponential length. Past this, a struct is just bytes. */
static const size_t longest_name = 1 << 20;

struct described_type {
  const char *name;
  tree address;
};

static hash_map<tree, described_type> *described_types;

/* The formats that NumPy has too. */
static bool is_common_real(tree type) {
  if (!SCALAR_FLOAT_TYPE_P(type))
    return false;
  const real_format *format = REAL_MODE_FORMAT(TYPE_MODE(type));
  bool is_half = format->b == 2 && format->p == 11 && format->has_inf;
  return is_half || format == REAL_MODE_FORMAT(TYPE_MODE(float_type_node)) ||
         format == REAL_MODE_FORMAT(TYPE_MODE(double_type_node)) ||
         format == REAL_MODE_FORMAT(TYPE_MODE(long_double_type_node));
}

static bool has_plain_members(tree type) {
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
    if (DECL_BIT_FIELD_TYPE(field))
      return false;
  return int_size_in_bytes(type) > 0 && !TYPE_REVERSE_STORAGE_ORDER(type);
}

int type_kind(tree type) {
  if (TREE_CODE(type) == BOOLEAN_TYPE)
    return SCLK_TYPE_BOOL;
  if (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == BITS_PER_UNIT * int_size_in_bytes(type) &&
      TYPE_PRECISION(type) <= 64)
    return TYPE_UNSIGNED(type) ? SCLK_TYPE_UNSIGNED : SCLK_TYPE_SIGNED;
  if (is_common_real(type))
    return SCLK_TYPE_REAL;
  if (TREE_CODE(type) == COMPLEX_TYPE && is_common_real(TREE_TYPE(type)))
    return SCLK_TYPE_COMPLEX;
  if (POINTER_TYPE_P(type))
    return SCLK_TYPE_POINTER;
  return TREE_CODE(type) == RECORD_TYPE && has_plain_members(type) ? SCLK_TYPE_STRUCT
                                                                   : SCLK_TYPE_BYTES;
}

tree describe_shape(location_t where, tree type, bool behind_pointer) {
  auto_vec<tree> extents;
  if (behind_pointer)
    extents.safe_push(size_zero_node);
  for (; TREE_CODE(type) == ARRAY_TYPE; type = TREE_TYPE(type)) {
    tree extent = extent_of(type);
    extents.safe_push(extent && TREE_CODE(extent) == INTEGER_CST ? extent : size_zero_node);
  }
  return constant_array(where, size_type_node, extents);
}

/* ---- Names */

static const char *scalar_name(int kind, long size) {
  switch (kind) {
  case SCLK_TYPE_BOOL:
    return "bool";
  case SCLK_TYPE_SIGNED:
    return diagnostic_text("int%ld", size * BITS_PER_UNIT);
  case SCLK_TYPE_UNSIGNED:
    return diagnostic_text("uint%ld", size * BITS_PER_UNIT);
  case SCLK_TYPE_REAL:
    return diagnostic_text("float%ld", size * BITS_PER_UNIT);
  case SCLK_TYPE_COMPLEX:
    return diagnostic_text("complex%ld", size * BITS_PER_UNIT);
  case SCLK_TYPE_POINTER:
    return "pointer";
  default:
    return diagnostic_text("bytes%ld", size);
  }
}

/* The typedef, keyword or tag that names TYPE; null if there is none. */
static const char *c_name(tree type) {
  tree name = TYPE_NAME(type);
  if (name && TREE_CODE(name) == TYPE_DECL)
    return DECL_NAME(name) ? name_of(name) : nullptr;
  const char *keyword = TREE_CODE(type) == RECORD_TYPE  ? "struct"
                        : TREE_CODE(type) == UNION_TYPE ? "union"
                                                        : "enum";
  return name ? diagnostic_text("%s %s", keyword, IDENTIFIER_POINTER(name)) : nullptr;
}

/* ---- Descriptions */

static described_type describe(location_t where, tree type);

static void add_padding(text *parts, long bytes) {
  if (bytes > 0) {
    text_separate(parts, ",");
    text_add(parts, "pad%ld", bytes);
  }
}

/* Returns the struct's name, or null if that is too long. */
static const char *describe_members(location_t where, tree type, vec<tree> *members) {
  text parts = text_create(streams_arena());
  long end = 0;
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
    tree field_type = TREE_TYPE(field);
    if (int_size_in_bytes(field_type) <= 0)
      continue;
    const char *name =
        DECL_NAME(field) ? name_of(field) : diagnostic_text("f%u", members->length());
    described_type item = describe(where, strip_array_types(field_type));
    long offset = (long)int_byte_position(field);
    add_padding(&parts, offset - end);
    text_separate(&parts, ",");
    text_add(&parts, "%s:%s", name, item.name);
    for (tree level = field_type; TREE_CODE(level) == ARRAY_TYPE; level = TREE_TYPE(level))
      text_add(&parts, "[%ld]", (long)tree_to_shwi(extent_of(level)));
    if (parts.length > longest_name)
      return nullptr;
    end = offset + (long)int_size_in_bytes(field_type);
    members->safe_push(
        aggregate(runtime_type(where, "sclk_member"),
                  {string_constant(name), size_int(offset), item.address,
                   index_constant(array_rank(field_type)), describe_shape(where, field_type)}));
  }
  add_padding(&parts, (long)int_size_in_bytes(type) - end);
  return diagnostic_text("{%s}", parts.bytes);
}

static described_type describe(location_t where, tree type) {
  if (!described_types)
    described_types = new hash_map<tree, described_type>;
  if (const described_type *known = described_types->get(type))
    return *known;
  int kind = type_kind(type);
  long size = (long)int_size_in_bytes(type);
  auto_vec<tree> members;
  const char *name =
      kind == SCLK_TYPE_STRUCT ? describe_members(where, type, &members) : scalar_name(kind, size);
  if (!name) {
    kind = SCLK_TYPE_BYTES;
    name = scalar_name(kind, size);
    members.truncate(0);
  }
  tree value =
      aggregate(runtime_type(where, "sclk_type"),
                {string_constant(name), string_constant(c_name(type) ? c_name(type) : name),
                 index_constant(kind), size_int(size), size_int(min_align_of_type(type)),
                 size_int(members.length()),
                 constant_array(where, runtime_type(where, "sclk_member"), members)});
  described_type described = {arena_string(streams_arena(), name),
                              front_keep(constant_address(where, value))};
  described_types->put(front_keep(type), described);
  return described;
}

tree describe_type(location_t where, tree item_type) {
  if (TREE_CODE(item_type) == FUNCTION_TYPE || int_size_in_bytes(item_type) < 0)
    return NULL_TREE;
  return unshare_expr(describe(where, item_type).address);
}

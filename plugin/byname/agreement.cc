/* Makes a prototype fail to link if it disagrees with its definition in what their symbols do not
   spell: the members of a struct, or what a pointer points to.

   Those symbols cannot change, since older objects must still link. So each file that defines or
   uses NAME also defines one symbol for it, in a section group that is named after the types. The
   linker keeps one of equal groups, and finds that symbol twice in unequal ones. It does not look
   into shared libraries for this, so a caller also compares the types as it is loaded. */

#include "plugin/gcc.h"

#include "plugin/byname/offer.h"
#include "plugin/nodes/node.h"
#include "plugin/streams/kernel.h"

/* ---- Hashes. Libraries hold them, so the method never changes. */

static uint64_t stir(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

static uint64_t stir_name(uint64_t hash, tree identifier) {
  for (const char *at = identifier ? IDENTIFIER_POINTER(identifier) : ""; *at; at++)
    hash = stir(hash, (unsigned char)*at);
  return stir(hash, 0);
}

static uint64_t constant_or_zero(tree number) {
  return number && tree_fits_uhwi_p(number) ? tree_to_uhwi(number) : 0;
}

typedef hash_map<tree, uint64_t> layout_hashes;

static uint64_t hash_type(tree type, bool is_pointed_to, layout_hashes *known);

static uint64_t hash_layout(tree type, layout_hashes *known) {
  if (const uint64_t *hash = known->get(type))
    return *hash;
  uint64_t hash = stir('{', constant_or_zero(TYPE_SIZE(type)));
  for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
    hash = stir_name(hash, DECL_NAME(field));
    hash = stir(hash, constant_or_zero(bit_position(field)));
    hash = stir(hash, constant_or_zero(DECL_SIZE(field)));
    hash = stir(hash, hash_type(TREE_TYPE(field), false, known));
  }
  known->put(type, hash);
  return hash;
}

/* A struct behind a pointer may be incomplete in one file, so there only its tag counts. */
static uint64_t hash_type(tree type, bool is_pointed_to, layout_hashes *known) {
  if (TREE_CODE(type) == ARRAY_TYPE)
    return stir(stir('[', constant_or_zero(extent_of(type))),
                hash_type(TREE_TYPE(type), is_pointed_to, known));
  if (POINTER_TYPE_P(type))
    return stir('*', hash_type(TREE_TYPE(type), true, known));
  type = TYPE_MAIN_VARIANT(type);
  if (RECORD_OR_UNION_TYPE_P(type)) {
    tree tag = TYPE_NAME(type);
    bool by_tag = is_pointed_to && tag && TREE_CODE(tag) == IDENTIFIER_NODE;
    return by_tag ? stir_name('t', tag) : hash_layout(type, known);
  }
  if (VOID_TYPE_P(type) || TREE_CODE(type) == FUNCTION_TYPE)
    return VOID_TYPE_P(type) ? 'v' : '(';
  /* The sign of a plain char is a matter of flags. */
  if (type == char_type_node)
    return 'c';
  uint64_t hash = stir(stir('s', (uint64_t)type_kind(type)), constant_or_zero(TYPE_SIZE(type)));
  return VECTOR_TYPE_P(type) ? stir(hash, hash_type(TREE_TYPE(type), false, known)) : hash;
}

/* 0 if the symbols already say all that there is to say. */
static uint64_t hash_of_list(const vec<tree> &types) {
  layout_hashes known;
  uint64_t hash = 0;
  bool says_more = false;
  for (tree type : types) {
    tree item = strip_array_types(type);
    HOST_WIDE_INT part =
        int_size_in_bytes(TREE_CODE(item) == COMPLEX_TYPE ? TREE_TYPE(item) : item);
    says_more |= strchr("pv", item_kind(item)) || (FLOAT_TYPE_P(item) && part != 4 && part != 8);
    hash = stir(hash, hash_type(type, false, &known));
  }
  return says_more ? hash | 1 : 0;
}

uint64_t hash_of_types(const kernel *k) {
  auto_vec<tree> types;
  for (int i = 0; i < k->shape.parameter_count; i++)
    types.safe_push(k->parameters[i].type);
  return hash_of_list(types);
}

uint64_t hash_of_types(const declared_node *node) {
  auto_vec<tree> types;
  list_each (port, node->ports)
    types.safe_push(port->type);
  return hash_of_list(types);
}

/* ---- The checks */

/* Under -flto several files' texts are assembled together, hence the .ifndef. */
static void check_when_linked(tree function, uint64_t types) {
  const char *group =
      diagnostic_text("%s.sclk_types.%016llx", name_of(function), (unsigned long long)types);
  const char *mark = diagnostic_text("%s.prototype_disagrees_with_definition", name_of(function));
  const char *text =
      diagnostic_text(".ifndef .L%s\n"
                      "\t.pushsection .rodata.sclk_types,\"aG\",%%progbits,%s,comdat\n"
                      "\t.globl %s\n"
                      "\t.hidden %s\n"
                      "%s:\n"
                      ".L%s:\n"
                      "\t.byte 0\n"
                      "\t.popsection\n"
                      "\t.endif",
                      group, group, mark, mark, mark, group);
  symtab->finalize_toplevel_asm(build_string((int)strlen(text) + 1, text));
}

static tree weak_info_address(tree function) {
  tree name = get_identifier(info_symbol(function));
  tree info = build_decl(DECL_SOURCE_LOCATION(function), VAR_DECL, name,
                         build_array_type(char_type_node, NULL_TREE));
  SET_DECL_ASSEMBLER_NAME(info, name);
  DECL_EXTERNAL(info) = TREE_PUBLIC(info) = TREE_USED(info) = 1;
  DECL_ARTIFICIAL(info) = DECL_IGNORED_P(info) = TREE_READONLY(info) = 1;
  declare_weak(info);
  return fold_convert(ptr_type_node, address_of(front_keep(info)));
}

/* The file's scope has ended, so the header's declaration cannot be looked up. */
static tree runtime_checker(location_t where) {
  static tree checker;
  if (!checker) {
    auto_vec<tree> parameters;
    for (tree type : {ptr_type_node, uint64_type_node, ptr_type_node, integer_type_node})
      parameters.safe_push(front_parameter(where, "value", type));
    const char *name = "sclk_check_prototype_";
    checker = front_declare_function(where, name, name, void_type_node, parameters, true);
  }
  return checker;
}

static void check_when_loaded(tree function, uint64_t types) {
  location_t where = DECL_SOURCE_LOCATION(function);
  const char *symbol = unique_symbol(diagnostic_text("%s.check", name_of(function)));
  tree constructor = front_declare_function(where, symbol, symbol, void_type_node, vNULL, false);
  DECL_STATIC_CONSTRUCTOR(constructor) = DECL_PRESERVE_P(constructor) = 1;
  front_define_function(
      constructor,
      build_call_expr_loc(where, runtime_checker(where), 4, weak_info_address(function),
                          build_int_cstu(uint64_type_node, types),
                          fold_convert(ptr_type_node, file_constant(where)),
                          build_int_cst(integer_type_node, LOCATION_LINE(where))));
}

static void check_agreement(tree function, uint64_t types, bool is_defined) {
  if (!types || !TREE_PUBLIC(function))
    return;
  check_when_linked(function, types);
  if (!is_defined)
    check_when_loaded(function, types);
}

static void finish_file() {
  if (seen_error())
    return;
  for (const kernel *k : all_kernels())
    if (k->description || k->exported_element)
      check_agreement(k->decl, hash_of_types(k), k->element);
  for (const declared_node *node : all_nodes())
    if (node->info || node->unsigned_info)
      check_agreement(node->decl, hash_of_types(node), node->compiled);
}

void byname_register() {
  if (compiling_c())
    front_after_parsing(finish_file);
}

/* Small tools for reading and building the C front end's trees. */

#include "plugin/gcc.h"

#include "plugin/streams/trees.h"

arena *streams_arena() {
  static arena *memory = arena_create();
  return memory;
}

tree refuse(location_t where, const char *cause, const char *remedy) {
  diagnose_error(where, cause, remedy);
  return error_mark_node;
}

const char *name_of(const_tree decl) {
  return DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "(unnamed)";
}

const char *type_text(tree type) {
  char *printed = print_generic_expr_to_str(type);
  const char *text = diagnostic_text("%s", printed);
  free(printed);
  return text;
}

location_t location_or(tree expression, location_t fallback) {
  return EXPR_HAS_LOCATION(expression) ? EXPR_LOCATION(expression) : fallback;
}

tree unconverted(tree expression) {
  while (CONVERT_EXPR_P(expression) || TREE_CODE(expression) == NON_LVALUE_EXPR)
    expression = TREE_OPERAND(expression, 0);
  return expression;
}

bool same_type(tree a, tree b) {
  if (TREE_CODE(a) != ARRAY_TYPE || TREE_CODE(b) != ARRAY_TYPE)
    return comptypes(TYPE_MAIN_VARIANT(a), TYPE_MAIN_VARIANT(b));
  return tree_int_cst_equal(extent_of(a), extent_of(b)) && same_type(TREE_TYPE(a), TREE_TYPE(b));
}

int array_rank(tree type) {
  return TREE_CODE(type) == ARRAY_TYPE ? 1 + array_rank(TREE_TYPE(type)) : 0;
}

/* Newer GCCs give variable-length array types a typedef of their own, which has no name. */
int typedef_rank(tree type) {
  while (TREE_CODE(type) == ARRAY_TYPE && !TYPE_IDENTIFIER(type))
    type = TREE_TYPE(type);
  return array_rank(type);
}

tree inner_type(tree type, int levels) {
  for (; levels > 0; levels--)
    type = TREE_TYPE(type);
  return type;
}

tree extent_of(tree array_type) {
  tree domain = TYPE_DOMAIN(array_type);
  if (!domain || !COMPLETE_TYPE_P(array_type))
    return NULL_TREE;
  if (!TYPE_MAX_VALUE(domain))
    return index_constant(0);
  tree extent = fold_build2(PLUS_EXPR, sizetype, fold_convert(sizetype, TYPE_MAX_VALUE(domain)),
                            size_one_node);
  if (TREE_CODE(extent) == INTEGER_CST)
    return index_constant((HOST_WIDE_INT)TREE_INT_CST_LOW(extent));
  return fold_convert(ptrdiff_type_node, extent);
}

bool contains_pointer(tree type) {
  type = strip_array_types(type);
  if (RECORD_OR_UNION_TYPE_P(type))
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
      if (contains_pointer(TREE_TYPE(field)))
        return true;
  return POINTER_TYPE_P(type);
}

tree base_of(tree lvalue) {
  while (handled_component_p(lvalue))
    lvalue = TREE_OPERAND(lvalue, 0);
  return lvalue;
}

bool is_call_of(tree expression, const char *name) {
  tree callee = TREE_CODE(expression) == CALL_EXPR ? get_callee_fndecl(expression) : NULL_TREE;
  return callee && DECL_NAME(callee) && id_equal(DECL_NAME(callee), name);
}

tree find_part(tree expression, tree wanted) {
  auto step = [](tree *part, int *, void *data) { return *part == data ? *part : NULL_TREE; };
  return walk_tree_without_duplicates(&expression, step, wanted);
}

tree constant_item(tree reference, tree table, tree key) {
  bool is_array = TREE_CODE(reference) == ARRAY_REF;
  tree size = TYPE_SIZE(TREE_TYPE(reference));
  if (!table || !key || !tree_fits_uhwi_p(size) || (!is_array && DECL_BIT_FIELD(key)))
    return NULL_TREE;
  if (is_array && (!tree_fits_shwi_p(key) || tree_to_shwi(key) < 0 || tree_to_shwi(key) > INT_MAX))
    return NULL_TREE;
  HOST_WIDE_INT bits = tree_to_shwi(size);
  HOST_WIDE_INT offset = is_array ? tree_to_shwi(key) * bits : int_bit_position(key);
  if (offset + bits > int_size_in_bytes(TREE_TYPE(table)) * BITS_PER_UNIT)
    return NULL_TREE;
  if (AGGREGATE_TYPE_P(TREE_TYPE(reference)) && initializer_zerop(table))
    return build_constructor(TREE_TYPE(reference), nullptr);
  return fold_ctor_reference(TREE_TYPE(reference), table, offset, bits, NULL_TREE);
}

tree note_on(const_tree decl, const char *key) {
  tree attribute = DECL_P(decl) ? lookup_attribute(key, DECL_ATTRIBUTES(decl)) : NULL_TREE;
  return attribute ? TREE_VALUE(TREE_VALUE(attribute)) : NULL_TREE;
}

void set_note(tree decl, const char *key, tree value) {
  DECL_ATTRIBUTES(decl) =
      tree_cons(get_identifier(key), build_tree_list(NULL_TREE, value), DECL_ATTRIBUTES(decl));
}

void replace_uses(tree *root, tree decl, tree replacement) {
  each_use(root, [&](tree *part, int *descend) {
    if (*part == decl) {
      *part = unshare_expr(replacement);
      *descend = 0;
    }
  });
}

tree folded(tree argument) {
  return c_fully_fold(argument, /*in_init=*/false, nullptr);
}

tree index_constant(HOST_WIDE_INT value) {
  return build_int_cst(ptrdiff_type_node, value);
}

tree address_of(tree lvalue) {
  tree base = base_of(lvalue);
  if (DECL_P(base))
    TREE_ADDRESSABLE(base) = 1;
  return build_fold_addr_expr(lvalue);
}

tree assignment(tree target, tree value) {
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(target));
  return build2(MODIFY_EXPR, type, target,
                AGGREGATE_TYPE_P(type) ? value : fold_convert(type, value));
}

tree when(tree condition, tree statement) {
  return build3(COND_EXPR, void_type_node, condition, statement, NULL_TREE);
}

tree item_at(tree type, tree pointer, tree index) {
  tree offset = size_binop(MULT_EXPR, fold_convert(sizetype, index), TYPE_SIZE_UNIT(type));
  tree address = fold_build_pointer_plus(fold_convert(build_pointer_type(type), pointer), offset);
  return build1(INDIRECT_REF, type, address);
}

tree counted_loop(tree counter, tree count, tree body, bool independent) {
  tree type = TREE_TYPE(counter);
  tree turn = NULL_TREE;
  tree done = build2(GE_EXPR, boolean_type_node, counter, fold_convert(type, count));
  for (annot_expr_kind kind : {annot_expr_ivdep_kind, annot_expr_vector_kind})
    if (independent)
      done = build3(ANNOTATE_EXPR, boolean_type_node, done, build_int_cst(integer_type_node, kind),
                    integer_zero_node);
  append_to_statement_list_force(build1(EXIT_EXPR, void_type_node, done), &turn);
  append_to_statement_list(body, &turn);
  append_to_statement_list(
      assignment(counter, build2(PLUS_EXPR, type, counter, build_one_cst(type))), &turn);
  tree loop = NULL_TREE;
  append_to_statement_list(assignment(counter, build_zero_cst(type)), &loop);
  append_to_statement_list_force(build1(LOOP_EXPR, void_type_node, turn), &loop);
  return loop;
}

tree runtime_call(location_t where, const char *name, std::initializer_list<tree> arguments,
                  const vec<tree> &more) {
  tree function = front_lookup(where, name);
  auto_vec<tree> all;
  tree types = TYPE_ARG_TYPES(TREE_TYPE(function));
  for (tree argument : arguments) {
    all.safe_push(fold_convert(TREE_VALUE(types), argument));
    types = TREE_CHAIN(types);
  }
  all.safe_splice(more);
  return build_call_expr_loc_array(where, function, (int)all.length(), all.address());
}

tree runtime_type(location_t where, const char *name) {
  return TREE_TYPE(front_lookup(where, name));
}

tree aggregate(tree type, const vec<tree> &values) {
  vec<constructor_elt, va_gc> *members = nullptr;
  tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE;
  bool constant = true;
  for (unsigned i = 0; i < values.length(); i++) {
    tree member_type = TREE_TYPE(field ? field : type);
    if (tree value = values[i]) {
      if (!AGGREGATE_TYPE_P(member_type))
        value = fold_convert(member_type, value);
      constant &= TREE_CONSTANT(value);
      CONSTRUCTOR_APPEND_ELT(members, field ? field : size_int(i), value);
    }
    field = field ? DECL_CHAIN(field) : NULL_TREE;
  }
  tree result = build_constructor(type, members);
  TREE_STATIC(result) = constant;
  return result;
}

tree aggregate(tree type, std::initializer_list<tree> values) {
  auto_vec<tree> list;
  for (tree value : values)
    list.safe_push(value);
  return aggregate(type, list);
}

tree constant_address(location_t where, tree value) {
  return build_fold_addr_expr(front_constant(where, unique_symbol("sclk.data"), value, false));
}

tree constant_array(location_t where, tree item_type, const vec<tree> &items) {
  if (items.is_empty())
    return NULL_TREE;
  return constant_address(where,
                          aggregate(build_array_type_nelts(item_type, items.length()), items));
}

void link_like(tree function, tree decl) {
  TREE_PUBLIC(decl) = TREE_PUBLIC(function);
  if (!TREE_PUBLIC(decl))
    return;
  DECL_VISIBILITY(decl) = DECL_VISIBILITY(function);
  DECL_VISIBILITY_SPECIFIED(decl) = DECL_VISIBILITY_SPECIFIED(function);
  DECL_WEAK(decl) = DECL_WEAK(function) || DECL_DECLARED_INLINE_P(function);
}

tree string_constant(const char *text) {
  return build_string_literal(strlen(text) + 1, text);
}

const char *unique_symbol(const char *stem) {
  static unsigned count;
  return diagnostic_text("%s.%u", stem, count++);
}

/* A SAVE_EXPR changes no meaning, survives folding, and has a flag to spare. */
tree taken(tree pointer) {
  tree marked = build1(SAVE_EXPR, TREE_TYPE(pointer), pointer);
  TREE_SIDE_EFFECTS(marked) = 1;
  TREE_PRIVATE(marked) = 1;
  return marked;
}

bool is_taken(const_tree expression) {
  return TREE_CODE(expression) == SAVE_EXPR && TREE_PRIVATE(expression);
}

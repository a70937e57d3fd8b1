/* Memstreams of dynamic shape: SCLK_ANY, sclk_alloc and sclk_reshape.

   The name becomes a pointer to rows whose types take their sizes straight from hidden variables,
   so that ordinary indexing follows a reshape. Those variables are, in order: the capacity in
   elements, the last index of each dimension, and the size of each level of rows. */

#include "plugin/gcc.h"

#include "plugin/shared/shared.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

static int pending_anys;    /* uses of SCLK_ANY that no declaration has yet claimed */
static location_t last_any; /* the latest of them */
static tree awaiting_alloc; /* the dynamic memstream whose initialiser is being parsed */

static tree hidden_state(const_tree decl) {
  return note_on(decl, "sclk dynamic");
}

int dynamic_rank(const_tree decl) {
  return hidden_state(decl) ? TREE_VEC_LENGTH(hidden_state(decl)) / 2 : 0;
}

tree dynamic_capacity(const_tree decl) {
  return TREE_VEC_ELT(hidden_state(decl), 0);
}

tree dynamic_outer_extent(const_tree decl) {
  tree last = TREE_VEC_ELT(hidden_state(decl), 1);
  return fold_convert(ptrdiff_type_node, size_binop(PLUS_EXPR, last, size_one_node));
}

static tree element_type_of(const_tree decl) {
  return inner_type(TREE_TYPE(decl), dynamic_rank(decl));
}

void dynamic_state(const vec<tree> &extents, tree element_type, tree capacity, vec<tree> *values) {
  tree count = size_one_node;
  for (tree extent : extents)
    count = size_binop(MULT_EXPR, count, fold_convert(sizetype, extent));
  values->safe_push(capacity ? capacity : count);
  for (tree extent : extents)
    values->safe_push(
        fold_build2(MINUS_EXPR, sizetype, fold_convert(sizetype, extent), size_one_node));
  for (unsigned level = 1; level < extents.length(); level++) {
    tree size = TYPE_SIZE_UNIT(element_type);
    for (unsigned d = level; d < extents.length(); d++)
      size = size_binop(MULT_EXPR, size, fold_convert(sizetype, extents[d]));
    values->safe_push(size);
  }
}

/* ---- Declarations */

static tree call_any(location_t where, tree, vec<tree, va_gc> *) {
  pending_anys++;
  last_any = where;
  return integer_one_node;
}

static tree row_type(tree inner, tree last, tree size) {
  tree row = make_node(ARRAY_TYPE);
  TREE_TYPE(row) = inner;
  TYPE_DOMAIN(row) = build_index_type(last);
  TYPE_SIZE_UNIT(row) = size;
  TYPE_SIZE(row) = size_binop(MULT_EXPR, fold_convert(bitsizetype, size), bitsize_unit_node);
  SET_TYPE_ALIGN(row, TYPE_ALIGN(inner));
  SET_TYPE_MODE(row, BLKmode);
  SET_TYPE_STRUCTURAL_EQUALITY(row);
  C_TYPE_VARIABLE_SIZE(row) = 1;
  mark_variably_modified(row);
  return row;
}

static void make_dynamic(tree decl, int rank, tree element_type) {
  tree state = make_tree_vec(2 * rank);
  for (int i = 0; i < 2 * rank; i++)
    TREE_VEC_ELT(state, i) =
        VAR_P(decl)
            ? front_hidden_variable(DECL_SOURCE_LOCATION(decl), name_of(decl), sizetype, NULL_TREE)
            : add_hidden_parameter(decl, diagnostic_text("%d", i), sizetype);
  tree row = element_type;
  for (int d = rank - 1; d > 0; d--)
    row = row_type(row, TREE_VEC_ELT(state, 1 + d), TREE_VEC_ELT(state, rank + d));
  TREE_TYPE(decl) = build_pointer_type(row);
  if (rank > 1)
    mark_variably_modified(TREE_TYPE(decl));
  TREE_READONLY(decl) = 0;
  relayout_decl(decl);
  set_note(decl, "sclk dynamic", state);
}

void declare_dynamic(tree decl, int rank) {
  location_t where = DECL_SOURCE_LOCATION(decl);
  tree type = VAR_P(decl) ? TREE_TYPE(decl) : declared_type(decl);
  if (array_rank(type) - typedef_rank(type) != rank) {
    diagnose_error(where, diagnostic_text("'%s' mixes SCLK_ANY with other extents", name_of(decl)),
                   "write SCLK_ANY for every dimension; name an array element with a typedef");
    TREE_TYPE(decl) = error_mark_node;
  } else if (VAR_P(decl) && (is_global_var(decl) || !current_function_decl)) {
    diagnose_error(where,
                   diagnostic_text("'%s' has a dynamic shape, but is not a local", name_of(decl)),
                   "declare it in a function, without 'static'");
    TREE_TYPE(decl) = error_mark_node;
  } else {
    if (VAR_P(decl))
      awaiting_alloc = decl;
    else
      forget_bounds(decl);
    make_dynamic(decl, rank, inner_type(type, rank));
  }
}

bool declare_if_dynamic(tree decl) {
  int rank = pending_anys;
  pending_anys = 0;
  if (rank > 0)
    declare_dynamic(decl, rank);
  return rank > 0;
}

tree take_awaiting_alloc() {
  tree decl = awaiting_alloc;
  awaiting_alloc = NULL_TREE;
  return decl;
}

static void finish_declaration(void *data, void *) {
  tree decl = (tree)data;
  if (pending_anys)
    diagnose_error(last_any, "SCLK_ANY is not an extent of a memstream here",
                   "add sclk_memstream to the declaration");
  pending_anys = 0;
  if (!VAR_P(decl) || !dynamic_rank(decl))
    return;
  if (awaiting_alloc == decl)
    diagnose_error(DECL_SOURCE_LOCATION(decl),
                   diagnostic_text("'%s' has a dynamic shape, but no memory", name_of(decl)),
                   is_shared(decl) ? "initialise it with sclk_alloc or sclk_all_alloc; nothing can "
                                     "point into another shared memstream"
                                   : "initialise it with sclk_alloc(sizeof(element), extents...)");
  awaiting_alloc = NULL_TREE;
  free_at_scope_exit(decl, decl, "sclk_buffer_free_");
}

/* ---- Calls */

/* Takes the arguments after the first as the extents of DECL. Returns false after an error. */
static bool take_extents(location_t where, tree decl, vec<tree, va_gc> *arguments,
                         vec<tree> *extents) {
  int given = (int)vec_safe_length(arguments) - 1;
  if (given != dynamic_rank(decl)) {
    diagnose_error(where,
                   diagnostic_text("'%s' has %d dimensions, but is given %d extents", name_of(decl),
                                   dynamic_rank(decl), MAX(given, 0)),
                   "give one extent for each SCLK_ANY");
    return false;
  }
  for (int d = 0; d < given; d++) {
    tree extent = folded((*arguments)[1 + d]);
    bool negative = TREE_CODE(extent) == INTEGER_CST && tree_int_cst_sgn(extent) < 0;
    if (!INTEGRAL_TYPE_P(TREE_TYPE(extent)) || negative) {
      diagnose_error(where, diagnostic_text("extent %d of '%s' is not a count", d, name_of(decl)),
                     "give an integer, 0 or more");
      return false;
    }
    extents->safe_push(save_expr(fold_convert(ptrdiff_type_node, extent)));
  }
  return true;
}

tree set_dynamic_shape(tree decl, const vec<tree> &extents, tree capacity) {
  auto_vec<tree> values;
  dynamic_state(extents, element_type_of(decl), capacity, &values);
  tree statements = NULL_TREE;
  for (unsigned i = 0; i < values.length(); i++)
    append_to_statement_list(assignment(TREE_VEC_ELT(hidden_state(decl), i), values[i]),
                             &statements);
  return statements;
}

static tree call_alloc(location_t where, tree, vec<tree, va_gc> *arguments) {
  tree decl = take_awaiting_alloc();
  if (!decl)
    return refuse(where, "sclk_alloc only initialises a memstream of dynamic shape",
                  "write 'sclk_memstream T a[SCLK_ANY] = sclk_alloc(sizeof(T), n);'");
  auto_vec<tree> extents;
  if (!take_extents(where, decl, arguments, &extents))
    return error_mark_node;
  tree size = TYPE_SIZE_UNIT(element_type_of(decl));
  tree given_size = folded((*arguments)[0]);
  if (TREE_CODE(size) == INTEGER_CST && !tree_int_cst_equal(given_size, size))
    return refuse(where,
                  diagnostic_text("the first argument of sclk_alloc is not the size of an element "
                                  "of '%s'",
                                  name_of(decl)),
                  diagnostic_text("write sizeof(%s)", type_text(element_type_of(decl))));
  tree memory =
      is_shared(decl)
          ? shared_allocation(where, decl, size, extents)
          : runtime_call(where, "sclk_memstream_alloc_",
                         {describe_site(where), size, index_constant(extents.length())}, extents);
  return build2(COMPOUND_EXPR, ptr_type_node, set_dynamic_shape(decl, extents, NULL_TREE), memory);
}

static tree call_reshape(location_t where, tree, vec<tree, va_gc> *arguments) {
  tree decl = vec_safe_is_empty(arguments) ? void_node : unconverted((*arguments)[0]);
  if (!dynamic_rank(decl))
    return refuse(where, "only a memstream of dynamic shape can be reshaped",
                  "declare it with [SCLK_ANY] for each dimension, or use sclk_view");
  auto_vec<tree> extents;
  if (!take_extents(where, decl, arguments, &extents))
    return error_mark_node;
  tree capacity = dynamic_capacity(decl);
  tree fits =
      runtime_call(where, "sclk_memstream_fits_",
                   {describe_site(where), capacity, index_constant(extents.length())}, extents);
  return build3_loc(where, COND_EXPR, void_type_node, fits,
                    set_dynamic_shape(decl, extents, capacity), build_empty_stmt(where));
}

void dynamic_register(const char *plugin) {
  front_add_intrinsic("sclk_any_", call_any);
  front_add_intrinsic("sclk_alloc", call_alloc);
  front_add_intrinsic("sclk_reshape", call_reshape);
  register_callback(plugin, PLUGIN_FINISH_DECL, finish_declaration, nullptr);
}

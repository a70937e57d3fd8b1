/* The words sclk_shared, sclk_shared_by, sclk_strict and sclk_relaxed, and sclk_all_alloc. */

#include "plugin/gcc.h"

#include "plugin/shared/shared.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

bool is_shared(const_tree decl) {
  return decl && note_on(decl, "sclk shared");
}

static tree block_of(const_tree decl) {
  return note_on(decl, "sclk block");
}

static void set_block(tree decl, tree block) {
  DECL_ATTRIBUTES(decl) = remove_attribute("sclk block", DECL_ATTRIBUTES(decl));
  set_note(decl, "sclk block", block);
}

bool is_dealt(const_tree decl) {
  return block_of(decl);
}

bool shared_in_use() {
  return lookup_name(get_identifier("sclk_shared_alloc_"));
}

/* The calls that give the current function's memstreams their memory, by declaration. That is null
   once single elements may be reached. */
static tree allocations; /* a TREE_LIST */

void note_elements_reached(tree decl) {
  for (tree entry = allocations; entry; entry = TREE_CHAIN(entry))
    if (TREE_PURPOSE(entry) == decl)
      TREE_PURPOSE(entry) = NULL_TREE;
}

void drop_unused_windows() {
  for (; allocations; allocations = TREE_CHAIN(allocations)) {
    tree *has_window = &CALL_EXPR_ARG(TREE_VALUE(allocations), 1);
    if (TREE_PURPOSE(allocations))
      *has_window = build_zero_cst(TREE_TYPE(*has_window));
  }
}

tree shared_allocation(location_t where, tree decl, tree element_size, const vec<tree> &extents) {
  tree block = block_of(decl);
  tree memory = runtime_call(where, "sclk_shared_declare_",
                             {describe_site(where), index_constant(1),
                              index_constant(block != NULL_TREE), block ? block : index_constant(0),
                              element_size, index_constant(extents.length())},
                             extents);
  allocations = front_keep(tree_cons(decl, memory, allocations));
  /* A declaration keeps its notes, and so must not keep an expression. */
  if (block)
    set_block(decl, integer_one_node);
  return memory;
}

/* ---- Declarations */

/* Kernels, blocks and nodes work on elements and tokens, which are never shared. */
static bool refuse_in_kernel(tree decl, tree function) {
  return refuse_declaration(
      decl, diagnostic_text("cannot be shared, as it belongs to '%s'", name_of(function)),
      "declare the shared memstream in an ordinary function, and pass it to an ordinary "
      "sclk_stream or sclk_out parameter");
}

static bool check_place(tree decl) {
  if (!VAR_P(decl) && TREE_CODE(decl) != PARM_DECL)
    return refuse_declaration(decl, "cannot be shared",
                              "sclk_shared is for local variables and parameters; to share a "
                              "struct, put it on a variable of that type");
  if (VAR_P(decl) && (!current_function_decl || is_global_var(decl)))
    return refuse_declaration(
        decl, "is shared, so all processes must come to its declaration together",
        "declare it at block scope, without 'static' or 'extern', and pass it to functions "
        "through sclk_shared parameters");
  if (VAR_P(decl) && has_roles(current_function_decl))
    return refuse_in_kernel(decl, current_function_decl);
  if (VAR_P(decl) && C_DECL_REGISTER(decl))
    return refuse_declaration(decl, "is shared, so it cannot be in a register",
                              "remove 'register'");
  if (TYPE_ATOMIC(strip_array_types(TREE_TYPE(decl))))
    return refuse_declaration(decl, "is shared, so it cannot be _Atomic",
                              "declare it sclk_strict instead");
  if (is_shared(decl))
    return refuse_declaration(decl, "is declared shared twice",
                              "write either sclk_shared or sclk_shared_by");
  return true;
}

bool refuse_shared_stream(tree decl) {
  return refuse_declaration(decl, "is a stream, which cannot be declared shared",
                            "remove sclk_shared: a connector is distributed when its producer "
                            "reads a shared memstream");
}

static bool note_block(tree decl, tree block) {
  if (error_operand_p(block))
    return false;
  if (!INTEGRAL_TYPE_P(TREE_TYPE(block)) ||
      (TREE_CODE(block) == INTEGER_CST && tree_int_cst_sgn(block) < 0))
    return refuse_declaration(decl, "has a block size that is not a count",
                              "give sclk_shared_by the number of elements in a block");
  set_block(decl, VAR_P(decl) ? fold_convert(ptrdiff_type_node, block) : integer_one_node);
  return true;
}

/* In UPC, `shared T *p = upc_all_alloc(...)` is how a dynamic array is declared. */
static bool declare_through_pointer(tree decl) {
  tree element = TREE_TYPE(TREE_TYPE(decl));
  if (!VAR_P(decl) || !DECL_INITIAL(decl) || !COMPLETE_TYPE_P(element))
    return refuse_declaration(decl, "is a shared pointer, which would mean nothing elsewhere",
                              "declare a shared array with its extents, or with [SCLK_ANY]; a "
                              "pointer must be a local that sclk_all_alloc initialises");
  TREE_TYPE(decl) = build_array_type_nelts(element, 1);
  declare_dynamic(decl, 1);
  add_memstream_word(decl);
  return true;
}

static bool give_memory(tree decl) {
  tree type = TREE_TYPE(decl);
  if (!COMPLETE_TYPE_P(type)) {
    TREE_TYPE(decl) = error_mark_node;
    return refuse_declaration(decl, "is shared, but its size is not known",
                              "give every extent; for a connector, remove sclk_shared");
  }
  if (!DECL_HAS_VALUE_EXPR_P(decl))
    move_to_heap(decl);
  auto_vec<tree> extents;
  for (int rank = array_rank(type) - typedef_rank(type); rank > 0; rank--, type = TREE_TYPE(type))
    extents.safe_push(extent_of(type));
  tree pointer = TREE_OPERAND(DECL_VALUE_EXPR(decl), 0);
  tree memory = shared_allocation(DECL_SOURCE_LOCATION(decl), decl, TYPE_SIZE_UNIT(type), extents);
  DECL_INITIAL(pointer) = fold_convert(TREE_TYPE(pointer), memory);
  return true;
}

/* It implies sclk_memstream, which GCC may apply before it or after. */
static bool apply_shared(tree decl, tree arguments) {
  if (!check_place(decl))
    return false;
  if (front_has_word(decl, "stream"))
    return refuse_shared_stream(decl);
  if (arguments && !note_block(decl, TREE_VALUE(arguments)))
    return false;
  set_note(decl, "sclk shared", integer_one_node);
  tree type = VAR_P(decl) ? TREE_TYPE(decl) : declared_type(decl);
  if (POINTER_TYPE_P(type) && !dynamic_rank(decl))
    return declare_through_pointer(decl);
  if (!is_memstream(decl) && !declare_memstream(decl))
    return false;
  add_memstream_word(decl);
  return !VAR_P(decl) || dynamic_rank(decl) || error_operand_p(decl) || give_memory(decl);
}

static void check_ordering_words(tree decl) {
  bool is_strict = front_has_word(decl, "strict"), is_relaxed = front_has_word(decl, "relaxed");
  if (is_strict && is_relaxed)
    refuse_declaration(decl, "is declared both strict and relaxed", "choose one");
  else if ((is_strict || is_relaxed) && !is_shared(decl))
    refuse_declaration(decl, "is declared strict or relaxed, but is not shared", "add sclk_shared");
}

/* Every process stores an initialiser whole, so one of zeros is better left out. */
static void settle_initialiser(tree decl) {
  if (initializer_zerop(DECL_INITIAL(decl))) {
    DECL_INITIAL(decl) = NULL_TREE;
    return;
  }
  location_t where = DECL_SOURCE_LOCATION(decl);
  for (tree entry = allocations; entry; entry = TREE_CHAIN(entry))
    if (TREE_PURPOSE(entry) == decl)
      CALL_EXPR_FN(TREE_VALUE(entry)) =
          build_fold_addr_expr(front_lookup(where, "sclk_shared_alloc_"));
  add_stmt(runtime_call(where, "sclk_shared_settle_",
                        {describe_site(where), TREE_OPERAND(DECL_VALUE_EXPR(decl), 0)}));
}

static void finish_declaration(void *data, void *) {
  tree decl = (tree)data;
  check_ordering_words(decl);
  if (is_shared(decl) && VAR_P(decl) && DECL_HAS_VALUE_EXPR_P(decl) && DECL_INITIAL(decl))
    settle_initialiser(decl);
}

static void check_parameters(void *data, void *) {
  tree function = (tree)data;
  for (tree p = DECL_ARGUMENTS(function); p && has_roles(function); p = DECL_CHAIN(p))
    if (is_shared(p) && !seen_error())
      refuse_in_kernel(p, function);
}

/* ---- Calls */

/* The array has NBLOCKS blocks of NBYTES. At rank 2 or more, each block is a row. */
static tree call_all_alloc(location_t where, tree, vec<tree, va_gc> *arguments) {
  const char *usage = "write 'sclk_shared sclk_memstream T a[SCLK_ANY] = sclk_all_alloc(nblocks, "
                      "nbytes);'";
  tree decl = take_awaiting_alloc();
  if (!is_shared(decl))
    return refuse(where, "sclk_all_alloc only initialises a shared memstream of dynamic shape",
                  usage);
  tree numbers[2];
  for (unsigned i = 0; i < 2; i++) {
    if (vec_safe_length(arguments) != 2 || !INTEGRAL_TYPE_P(TREE_TYPE((*arguments)[i])))
      return refuse(where, "sclk_all_alloc takes two integers", usage);
    numbers[i] = save_expr(fold_convert(ptrdiff_type_node, folded((*arguments)[i])));
  }
  int rank = dynamic_rank(decl);
  tree size = TYPE_SIZE_UNIT(inner_type(TREE_TYPE(decl), rank));
  tree block = save_expr(runtime_call(where, "sclk_shared_block_",
                                      {describe_site(where), numbers[0], numbers[1], size}));
  auto_vec<tree> extents;
  for (int d = 0; d < rank; d++)
    extents.safe_push(d == 0 ? numbers[0] : d == rank - 1 ? block : index_constant(1));
  if (rank == 1)
    extents[0] = build2(MULT_EXPR, ptrdiff_type_node, numbers[0], block);
  set_block(decl, block);
  return build2(COMPOUND_EXPR, ptr_type_node, set_dynamic_shape(decl, extents, NULL_TREE),
                shared_allocation(where, decl, size, extents));
}

bool check_sharing(location_t where, tree parameter, tree argument) {
  tree bare = unconverted(argument);
  bool is_given_shared = is_shared(
      variable_reached(referenced_by(parameter) ? build1(ADDR_EXPR, ptr_type_node, bare) : bare));
  if (is_shared(parameter) == is_given_shared)
    return true;
  diagnose_error(where,
                 diagnostic_text(is_given_shared
                                     ? "parameter '%s' is not shared, but its argument is"
                                     : "parameter '%s' is shared, but its argument is not",
                                 name_of(parameter)),
                 "declare both sclk_shared, or copy from one kind to the other with sclk_copy");
  return false;
}

void shared_register(const char *plugin) {
  if (!compiling_c())
    return;
  front_add_word("shared", apply_shared);
  front_add_word("strict", nullptr);
  front_add_word("relaxed", nullptr);
  front_add_intrinsic("sclk_all_alloc", call_all_alloc);
  front_add_intrinsic("sclk_owner", call_owner);
  register_callback(plugin, PLUGIN_FINISH_DECL, finish_declaration, nullptr);
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, check_parameters, nullptr);
  elements_register(plugin);
}

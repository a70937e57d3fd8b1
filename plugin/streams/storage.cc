/* The words sclk_stream and sclk_memstream on variables and on ordinary functions' parameters. */

#include "plugin/gcc.h"

#include "plugin/shared/shared.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

/* A local memstream of more bytes than this lives on the heap. */
static const unsigned largest_on_stack = 16384;

bool is_connector(const_tree decl) {
  return note_on(decl, "sclk connector");
}

tree connector_address(tree decl) {
  return taken(fold_convert(ptr_type_node, VAR_P(decl) ? address_of(decl) : decl));
}

bool is_memstream(const_tree decl) {
  return front_has_word(decl, "memstream");
}

tree referenced_by(const_tree parameter) {
  return note_on(parameter, "sclk reference");
}

tree add_hidden_parameter(tree owner, const char *purpose, tree type) {
  const char *name = diagnostic_text("%s.%s", name_of(owner), purpose);
  tree hidden = front_parameter(DECL_SOURCE_LOCATION(owner),
                                DECL_NAME(owner) ? name : unique_symbol(name), type);
  set_note(hidden, "sclk hidden", integer_one_node);
  return pushdecl(hidden);
}

bool is_hidden_parameter(const_tree parameter) {
  return note_on(parameter, "sclk hidden");
}

void free_at_scope_exit(tree decl, tree pointer, const char *release) {
  location_t where = DECL_SOURCE_LOCATION(decl);
  set_note(pointer, "sclk owner", DECL_NAME(decl));
  tree value = taken(pointer);
  tree holds = build2(NE_EXPR, boolean_type_node, value, build_zero_cst(TREE_TYPE(value)));
  push_cleanup(pointer, when(holds, runtime_call(where, release, {value})), false);
}

const char *freed_by(tree cleanup) {
  if (TREE_CODE(cleanup) != COND_EXPR || TREE_CODE(COND_EXPR_COND(cleanup)) != NE_EXPR)
    return nullptr;
  tree value = TREE_OPERAND(COND_EXPR_COND(cleanup), 0);
  return is_taken(value) ? IDENTIFIER_POINTER(note_on(TREE_OPERAND(value, 0), "sclk owner"))
                         : nullptr;
}

bool refuse_declaration(tree decl, const char *cause, const char *remedy) {
  diagnose_error(DECL_SOURCE_LOCATION(decl), diagnostic_text("'%s' %s", name_of(decl), cause),
                 remedy);
  return false;
}

static bool is_automatic(tree decl) {
  return VAR_P(decl) && current_function_decl && !is_global_var(decl);
}

/* ---- Connectors */

static bool check_element(tree decl, tree element) {
  if (!COMPLETE_TYPE_P(element) || !tree_fits_uhwi_p(TYPE_SIZE_UNIT(element)))
    return refuse_declaration(decl, "is a connector whose elements have no constant size",
                              "give every size after the first '[]' as a constant");
  if (array_rank(element) >= STREAM_MAX_RANK)
    return refuse_declaration(decl, "has too many dimensions",
                              diagnostic_text("a stream has at most %d", STREAM_MAX_RANK));
  return true;
}

static bool declare_connector(tree decl) {
  tree type = TREE_TYPE(decl);
  if (TREE_CODE(type) != ARRAY_TYPE || TYPE_DOMAIN(type))
    return refuse_declaration(decl, "is a connector, which takes its shape from its producer",
                              "declare it with an empty '[]' first, or use sclk_memstream");
  if (!check_element(decl, TREE_TYPE(type)))
    return false;
  if (DECL_INITIAL(decl))
    return refuse_declaration(decl, "is a connector, which cannot be initialised",
                              "fill it with sclk_copy or a kernel");
  TREE_TYPE(decl) = build_pointer_type(TREE_TYPE(type));
  TREE_READONLY(decl) = 0;
  relayout_decl(decl);
  set_note(decl, "sclk connector", integer_one_node);
  return true;
}

static bool apply_stream(tree decl, tree) {
  if (is_shared(decl))
    return refuse_shared_stream(decl);
  if (VAR_P(decl))
    return declare_connector(decl);
  if (TREE_CODE(decl) != PARM_DECL)
    return refuse_declaration(decl, "cannot be a stream",
                              "sclk_stream is for variables and parameters");
  if (!has_open_bound(decl))
    return true;
  forget_bounds(decl);
  set_note(decl, "sclk connector", integer_one_node);
  note_stream_parameter();
  return check_element(decl, TREE_TYPE(TREE_TYPE(decl)));
}

static void start_connector(void *data, void *) {
  tree decl = (tree)data;
  if (!is_connector(decl) || !is_automatic(decl))
    return;
  DECL_INITIAL(decl) = build_zero_cst(TREE_TYPE(decl));
  free_at_scope_exit(decl, decl, "sclk_store_free_");
}

/* ---- Memstreams */

static bool belongs_on_heap(tree decl) {
  tree type = TREE_TYPE(decl);
  if (!is_automatic(decl) || TREE_CODE(type) != ARRAY_TYPE || !COMPLETE_TYPE_P(type))
    return false;
  return TREE_CODE(TYPE_SIZE_UNIT(type)) != INTEGER_CST ||
         compare_tree_int(TYPE_SIZE_UNIT(type), largest_on_stack) > 0;
}

void move_to_heap(tree decl) {
  location_t where = DECL_SOURCE_LOCATION(decl);
  tree type = TREE_TYPE(decl);
  auto_vec<tree> extents;
  for (tree level = type; TREE_CODE(level) == ARRAY_TYPE; level = TREE_TYPE(level))
    extents.safe_push(extent_of(level));
  tree memory = runtime_call(where, "sclk_memstream_alloc_",
                             {describe_site(where), TYPE_SIZE_UNIT(strip_array_types(type)),
                              index_constant(extents.length())},
                             extents);
  tree pointer_type = build_pointer_type(type);
  tree pointer =
      front_hidden_variable(where, name_of(decl), pointer_type, fold_convert(pointer_type, memory));
  DECL_IGNORED_P(pointer) = 0; /* A debugger finds the memstream through it. */
  free_at_scope_exit(decl, pointer, "sclk_buffer_free_");
  SET_DECL_VALUE_EXPR(decl, build1(INDIRECT_REF, type, pointer));
  DECL_HAS_VALUE_EXPR_P(decl) = 1;
}

static bool declare_memstream_parameter(tree decl) {
  tree type = declared_type(decl);
  if (has_open_bound(decl))
    return refuse_declaration(decl, "is a memstream parameter with no outer bound",
                              "give the bound, or write [SCLK_ANY] for every dimension");
  if (TREE_CODE(type) != ARRAY_TYPE) {
    set_note(decl, "sclk reference", add_hidden_parameter(decl, "at", build_pointer_type(type)));
    DECL_READ_P(decl) = 1; /* by the caller */
  }
  return true;
}

bool declare_memstream(tree decl) {
  if (!VAR_P(decl) && TREE_CODE(decl) != PARM_DECL)
    return refuse_declaration(decl,
                              TREE_CODE(decl) == FUNCTION_DECL ? "cannot return a memstream"
                                                               : "cannot be a memstream",
                              "sclk_memstream is for variables and parameters");
  tree type = TREE_CODE(decl) == PARM_DECL ? declared_type(decl) : TREE_TYPE(decl);
  if (array_rank(type) > STREAM_MAX_RANK)
    return refuse_declaration(decl, "has too many dimensions",
                              diagnostic_text("a stream has at most %d", STREAM_MAX_RANK));
  if (TREE_CODE(decl) == PARM_DECL)
    note_stream_parameter();
  if (declare_if_dynamic(decl))
    return true;
  if (TREE_CODE(decl) == PARM_DECL)
    return declare_memstream_parameter(decl);
  if (belongs_on_heap(decl))
    move_to_heap(decl);
  return true;
}

static bool apply_memstream(tree decl, tree) {
  return is_memstream(decl) || declare_memstream(decl);
}

void add_memstream_word(tree decl) {
  tree word = build_tree_list(NULL_TREE, build_string(sizeof "memstream", "memstream"));
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("streamclk"), word, DECL_ATTRIBUTES(decl));
}

void storage_register(const char *plugin) {
  front_add_word("stream", apply_stream);
  front_add_word("memstream", apply_memstream);
  register_callback(plugin, PLUGIN_FINISH_DECL, start_connector, nullptr);
}

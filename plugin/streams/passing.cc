/* Ordinary functions that take connectors and memstreams. Their calls are hooked, to check those
   arguments and to supply the hidden ones. */

#include "plugin/gcc.h"

#include "plugin/shared/shared.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

/* Whether the declarator being parsed has had such a parameter. */
static bool saw_stream_parameter;

void note_stream_parameter() {
  saw_stream_parameter = true;
}

/* One argument on its way to a parameter. */
struct passing {
  location_t where;
  tree parameter;
  tree argument;
  vec<tree, va_gc> **passed;
  vec<unsigned> *addresses; /* which of those are addresses of streams */
};

static bool refuse_argument(const passing &p, const char *cause, const char *remedy) {
  diagnose_error(p.where, diagnostic_text("parameter '%s' %s", name_of(p.parameter), cause),
                 remedy);
  return false;
}

static void pass_pointer(const passing &p, tree pointer) {
  p.addresses->safe_push(vec_safe_length(*p.passed));
  vec_safe_push(*p.passed, fold_convert(ptr_type_node, folded(pointer)));
}

static bool pass_connector(const passing &p) {
  tree decl = unconverted(p.argument);
  tree element = TREE_TYPE(TREE_TYPE(p.parameter));
  if (!is_connector(decl))
    return refuse_argument(p, "is a connector, but its argument is not",
                           "copy the data to a connector with sclk_copy, and pass that");
  if (!same_type(TREE_TYPE(TREE_TYPE(decl)), element))
    return refuse_argument(p,
                           diagnostic_text("has elements of type '%s', but '%s' has '%s'",
                                           type_text(element), name_of(decl),
                                           type_text(TREE_TYPE(TREE_TYPE(decl)))),
                           "give the two one element type");
  pass_pointer(p, connector_address(decl));
  return true;
}

static bool pass_one_element(const passing &p) {
  tree element = tree_strip_nop_conversions(p.argument);
  if (!lvalue_p(element) || !same_type(TREE_TYPE(element), TREE_TYPE(p.parameter)))
    return refuse_argument(
        p, "is a memstream of one element, which is passed by reference",
        diagnostic_text("pass a variable of type '%s'", type_text(TREE_TYPE(p.parameter))));
  pass_pointer(p, build_unary_op(p.where, ADDR_EXPR, element, false));
  vec_safe_push(*p.passed, build_zero_cst(TREE_TYPE(p.parameter)));
  return true;
}

/* Each constant extent of the parameter needs the same constant in the argument. */
static bool check_constant_extents(const passing &p, const vec<tree> &extents) {
  tree type = declared_type(p.parameter);
  for (int d = 0; d < (int)extents.length(); d++) {
    tree wanted = extent_of(inner_type(type, d));
    if (!wanted || TREE_CODE(wanted) != INTEGER_CST || tree_int_cst_equal(wanted, extents[d]))
      continue;
    const char *cause =
        diagnostic_text("has the constant extent %ld in dimension %d, but its argument has %s",
                        (long)tree_to_shwi(wanted), d,
                        TREE_CODE(extents[d]) == INTEGER_CST
                            ? diagnostic_text("%ld", (long)tree_to_shwi(extents[d]))
                            : "one that is not constant");
    return refuse_argument(p, cause,
                           "pass the extents first, or declare the parameter with [SCLK_ANY]");
  }
  return true;
}

static bool pass_dynamic(const passing &p, const named_array &array, vec<tree> *extents) {
  int rank = dynamic_rank(p.parameter);
  tree element = inner_type(TREE_TYPE(p.parameter), rank);
  if (!same_type(element, inner_type(array.row_type, rank - 1)))
    return refuse_argument(p, diagnostic_text("has elements of type '%s'", type_text(element)),
                           "pass a memstream with that element type");
  bool is_whole = array.decl == unconverted(p.argument) && dynamic_rank(array.decl);
  extents->truncate(rank);
  auto_vec<tree> state;
  dynamic_state(*extents, element, is_whole ? dynamic_capacity(array.decl) : NULL_TREE, &state);
  for (tree value : state)
    vec_safe_push(*p.passed, value);
  return true;
}

static bool pass_array(const passing &p) {
  named_array array;
  if (!find_array(p.argument, &array) || (array.decl && is_connector(array.decl)))
    return refuse_argument(p, "is a memstream, but its argument is not an array of known shape",
                           "pass a memstream, or an array whose every bound is declared; views are "
                           "only for kernels, operators and nodes");
  tree row_type = TREE_TYPE(TREE_TYPE(p.parameter));
  tree item = strip_array_types(row_type);
  tree given_item = strip_array_types(array.row_type);
  if (array_rank(row_type) != array_rank(array.row_type) || !same_type(item, given_item))
    return refuse_argument(
        p,
        diagnostic_text("has %d dimensions of '%s', but its argument has %d of '%s'",
                        array_rank(row_type) + 1, type_text(item), array_rank(array.row_type) + 1,
                        type_text(given_item)),
        "pass a memstream of that rank and type");
  if (TYPE_READONLY(given_item) && !TYPE_READONLY(item))
    return refuse_argument(p, "may be written, but its argument is const",
                           "declare the parameter const");
  auto_vec<tree> extents;
  extents.safe_push(array.extent);
  for (tree level = array.row_type; TREE_CODE(level) == ARRAY_TYPE; level = TREE_TYPE(level))
    extents.safe_push(extent_of(level));
  if (dynamic_rank(p.parameter) ? !pass_dynamic(p, array, &extents)
                                : !check_constant_extents(p, extents))
    return false;
  pass_pointer(p, array.pointer);
  return true;
}

static bool pass_argument(const passing &p) {
  if (is_connector(p.parameter))
    return pass_connector(p);
  if (is_memstream(p.parameter))
    return check_sharing(p.where, p.parameter, p.argument) &&
           (referenced_by(p.parameter) ? pass_one_element(p) : pass_array(p));
  vec_safe_push(*p.passed, p.argument);
  return true;
}

static tree call_with_streams(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  vec<tree, va_gc> *passed = nullptr;
  auto_vec<unsigned> addresses;
  unsigned next = 0;
  for (tree parameter = DECL_ARGUMENTS(callee); parameter && next < vec_safe_length(arguments);
       parameter = DECL_CHAIN(parameter)) {
    if (error_operand_p(parameter))
      return error_mark_node;
    if (!is_hidden_parameter(parameter) &&
        !pass_argument({where, parameter, (*arguments)[next++], &passed, &addresses}))
      return error_mark_node;
  }
  while (next < vec_safe_length(arguments))
    vec_safe_push(passed, (*arguments)[next++]);
  tree call = front_plain_call(where, callee, passed);
  /* Checking the arguments folds them, which would have dropped the marks. */
  each_part(&call, [&](tree *part, int *descend) {
    if (TREE_CODE(*part) != CALL_EXPR || get_callee_fndecl(*part) != callee)
      return;
    for (unsigned i : addresses)
      CALL_EXPR_ARG(*part, i) = taken(CALL_EXPR_ARG(*part, i));
    *descend = 0;
  });
  return call;
}

/* ---- Declarations */

bool has_roles(tree function) {
  return is_kernel(function) || is_block(function) || front_has_word(function, "node");
}

static void refuse_roles(tree function) {
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
    for (const char *word : {"stream", "out", "inout", "mout", "reduce", "accumulate", "export"}) {
      if (!front_has_word(parameter, word) || is_connector(parameter))
        continue;
      diagnose_error(DECL_SOURCE_LOCATION(parameter),
                     diagnostic_text("'%s' is declared sclk_%s, but '%s' is not a kernel",
                                     name_of(parameter), word, name_of(function)),
                     "add sclk_kernel to the function; to pass it a connector, write "
                     "'sclk_stream T t[]'");
    }
  }
}

/* A definition's own words are not known yet. If they hook it too, they do so later, and win. */
static void start_definition(void *data, void *) {
  tree function = (tree)data;
  if (saw_stream_parameter && function && TREE_CODE(function) == FUNCTION_DECL)
    front_hook_calls(function, call_with_streams);
  saw_stream_parameter = false;
}

static void finish_declaration(void *data, void *) {
  tree decl = (tree)data;
  if (TREE_CODE(decl) == PARM_DECL)
    return;
  if (VAR_P(decl) && DECL_FILE_SCOPE_P(decl))
    check_escapes(decl);
  if (TREE_CODE(decl) == FUNCTION_DECL && !has_roles(decl)) {
    refuse_roles(decl);
    start_definition(decl, nullptr);
  }
  saw_stream_parameter = false;
}

static void finish_definition(void *data, void *) {
  tree function = (tree)data;
  if (has_roles(function))
    return;
  refuse_roles(function);
  check_data_sharing(function);
  check_escapes(function);
  check_connector_shapes(function);
  lower_shared_accesses(function);
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    if (tree pointer = referenced_by(parameter))
      replace_uses(&DECL_SAVED_TREE(function), parameter,
                   build1(INDIRECT_REF, TREE_TYPE(parameter), pointer));
}

void passing_register(const char *plugin) {
  register_callback(plugin, PLUGIN_START_PARSE_FUNCTION, start_definition, nullptr);
  register_callback(plugin, PLUGIN_FINISH_DECL, finish_declaration, nullptr);
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, finish_definition, nullptr);
}

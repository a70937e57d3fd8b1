/* The operators on streams, and the calls in a node's body, as they are parsed. Each is checked and
   typed here, and left in the tree as a marker for the reader of the finished body. */

#include "plugin/gcc.h"

#include "plugin/nodes/node.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/storage.h"

static vec<marker *> markers;

const marker *marker_of(tree expression) {
  tree callee = TREE_CODE(expression) == CALL_EXPR ? get_callee_fndecl(expression) : NULL_TREE;
  tree number = callee ? note_on(callee, "sclk marker") : NULL_TREE;
  return number ? markers[tree_to_uhwi(number)] : nullptr;
}

static tree leave_marker(location_t where, tree callee, const marker &model,
                         const vec<tree> &arguments) {
  for (tree argument : arguments)
    if (argument == error_mark_node)
      return error_mark_node;
  tree type = front_keep(model.type);
  if (const char *obstacle = VOID_TYPE_P(type) ? nullptr : token_obstacle(type))
    return refuse(where, diagnostic_text("a token of %s %s", name_of(callee), obstacle), nullptr);
  /* A function cannot return an array, so it returns a pointer to one. */
  bool is_array = TREE_CODE(type) == ARRAY_TYPE;
  tree result = is_array ? build_pointer_type(type) : type;
  tree function =
      build_fn_decl(name_of(callee), build_varargs_function_type_list(result, NULL_TREE));
  set_note(function, "sclk marker", size_int(markers.length()));
  markers.safe_push((marker *)arena_copy(streams_arena(), &model, sizeof model));
  tree call = build_call_array_loc(where, result, build_fold_addr_expr(function),
                                   (int)arguments.length(), arguments.address());
  TREE_SIDE_EFFECTS(call) = 1;
  return is_array ? build_indirect_ref(where, call, RO_UNARY_STAR) : call;
}

static tree leave_marker(location_t where, tree callee, const marker &model,
                         std::initializer_list<tree> arguments) {
  auto_vec<tree> list;
  for (tree argument : arguments)
    if (argument)
      list.safe_push(argument);
  return leave_marker(where, callee, model, list);
}

static tree unqualified(tree type) {
  if (TREE_CODE(type) == ARRAY_TYPE)
    return build_array_type(unqualified(TREE_TYPE(type)), TYPE_DOMAIN(type));
  return TYPE_MAIN_VARIANT(type);
}

/* An argument as one token: an array that has decayed is whole again. */
static tree as_token(tree argument) {
  named_array array;
  if (!find_array(argument, &array) || !tree_fits_shwi_p(array.extent) || string_in(argument))
    return folded(argument);
  tree type = build_array_type_nelts(unqualified(array.row_type), tree_to_shwi(array.extent));
  return build1(INDIRECT_REF, type, build1(NOP_EXPR, build_pointer_type(type), folded(argument)));
}

static tree type_of(tree token) {
  return unqualified(TREE_TYPE(token));
}

static bool check_use(location_t where, tree callee, vec<tree, va_gc> *arguments, unsigned least,
                      unsigned most, const char *usage) {
  unsigned count = vec_safe_length(arguments);
  if (!inside_node())
    diagnose_error(where, diagnostic_text("%s is used outside a node", name_of(callee)),
                   "it belongs in the equations of a function that is declared sclk_node");
  else if (count < least || count > most)
    diagnose_error(where,
                   diagnostic_text("%s is given the wrong number of arguments", name_of(callee)),
                   diagnostic_text("write %s", usage));
  else
    for (unsigned i = 0; i < count; i++)
      if (VOID_TYPE_P(TREE_TYPE((*arguments)[i])))
        return refuse(where, diagnostic_text("an argument of %s has no value", name_of(callee)),
                      "a kernel or node gives its results through its output arguments") == nullptr;
  return inside_node() && count >= least && count <= most;
}

/* Reads a binary word into M and returns null, or returns a condition or error_mark_node. */
static tree read_selector(location_t where, tree argument, marker *m) {
  where = location_or(argument, where);
  if (tree string = string_in(argument)) {
    m->w = read_clock(where, string);
    if (m->w && m->w->largest_letter > 1)
      return refuse(
          where, diagnostic_text("the word %s is not binary", word_brief(streams_arena(), m->w)),
          "a condition has one letter, 0 or 1, for each token; sclk_ungroup makes several");
    return m->w ? NULL_TREE : error_mark_node;
  }
  tree number = folded(argument);
  if (TREE_CODE(number) == INTEGER_CST && !integer_zerop(number) && !integer_onep(number))
    return refuse(where, "this number is neither a clock word nor a truth value",
                  "put a word in quotes, as in \"(10)\"");
  if (!INTEGRAL_TYPE_P(TREE_TYPE(argument)))
    return refuse(where, "expected a clock word in a string literal, or a _Bool stream",
                  "name a word with '#pragma streamclk clock', or with a macro");
  return converted_to(where, boolean_type_node, argument);
}

static tree integer_argument(location_t where, tree argument, const char *what) {
  if (INTEGRAL_TYPE_P(TREE_TYPE(argument)))
    return folded(argument);
  return refuse(location_or(argument, where),
                diagnostic_text("%s must be an integer constant", what), nullptr);
}

/* Whether VALUE is a constant that TYPE holds exactly. */
static bool fits_exactly(tree value, tree type) {
  if (!CONSTANT_CLASS_P(value) || !is_scalar_token(type) || POINTER_TYPE_P(type) ||
      !is_scalar_token(TREE_TYPE(value)))
    return false;
  tree back = folded(convert(TREE_TYPE(value), folded(convert(type, value))));
  return !TREE_OVERFLOW_P(back) && operand_equal_p(back, value, 0);
}

/* The marker for an operator whose tokens come from A or B. They have the type of `c ? a : b`, but
   travel in a narrower one where that loses nothing. */
static tree leave_choice(location_t where, tree callee, marker m, tree a, tree b, tree more) {
  a = as_token(a);
  b = as_token(b);
  if (AGGREGATE_TYPE_P(TREE_TYPE(a)) && integer_zerop(b))
    b = build_zero_cst(type_of(a));
  if (AGGREGATE_TYPE_P(TREE_TYPE(b)) && integer_zerop(a))
    a = build_zero_cst(type_of(b));
  tree common = type_of(a);
  if (AGGREGATE_TYPE_P(common) || AGGREGATE_TYPE_P(TREE_TYPE(b))) {
    if (!same_type(common, type_of(b)))
      return refuse(where,
                    diagnostic_text("%s is given tokens of types '%s' and '%s'", name_of(callee),
                                    type_text(common), type_text(type_of(b))),
                    "arrays and structs must have one type; 0 stands for one that is all zeros");
  } else {
    tree unknown = build_decl(where, VAR_DECL, get_identifier("condition"), boolean_type_node);
    tree either =
        build_conditional_expr(where, unknown, false, a, NULL_TREE, where, b, NULL_TREE, where);
    if (either == error_mark_node)
      return either;
    common = type_of(folded(either));
  }
  m.type = same_type(type_of(a), type_of(b)) || fits_exactly(b, type_of(a)) ? type_of(a)
           : fits_exactly(a, type_of(b))                                    ? type_of(b)
                                                                            : common;
  if (!AGGREGATE_TYPE_P(common)) {
    a = folded(convert(m.type, a));
    b = folded(convert(m.type, b));
  }
  tree result = leave_marker(where, callee, m, {a, b, more});
  return result == error_mark_node || same_type(common, m.type) ? result : convert(common, result);
}

static bool is_word(tree argument) {
  tree string = string_in(argument);
  const char *period = string ? strchr(TREE_STRING_POINTER(string), '(') : nullptr;
  return period && period[1] && strchr("01[{", period[1]);
}

static tree refuse_word_as_stream(location_t where, const char *usage) {
  return refuse(where, "a clock word stands where a stream belongs",
                diagnostic_text("write %s", usage));
}

static tree parse_when(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_use(where, callee, arguments, 2, 2, "sclk_when(x, \"(10)\")"))
    return error_mark_node;
  if (is_word((*arguments)[0]))
    return refuse_word_as_stream(where, "sclk_when(x, \"(10)\")");
  tree x = as_token((*arguments)[0]);
  marker m = {OP_WHEN, type_of(x)};
  tree condition = read_selector(where, (*arguments)[1], &m);
  return leave_marker(where, callee, m, {x, condition});
}

static tree parse_merge(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_use(where, callee, arguments, 3, 3, "sclk_merge(\"(10)\", a, b)"))
    return error_mark_node;
  if (is_word((*arguments)[1]) || is_word((*arguments)[2]))
    return refuse_word_as_stream(where, "sclk_merge(\"(10)\", a, b)");
  marker m = {OP_MERGE};
  tree condition = read_selector(where, (*arguments)[0], &m);
  return condition == error_mark_node
             ? condition
             : leave_choice(where, callee, m, (*arguments)[1], (*arguments)[2], condition);
}

static tree parse_buffer(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_use(where, callee, arguments, 1, 2, "sclk_buffer(x) or sclk_buffer(x, max)"))
    return error_mark_node;
  tree x = as_token((*arguments)[0]);
  tree most = arguments->length() > 1
                  ? integer_argument(where, (*arguments)[1], "a buffer's maximum")
                  : NULL_TREE;
  return leave_marker(where, callee, {OP_BUFFER, type_of(x)}, {x, most});
}

static tree parse_fby(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_use(where, callee, arguments, 2, 2, "sclk_fby(first, x)"))
    return error_mark_node;
  return leave_choice(where, callee, {OP_DELAY, NULL_TREE, /*is_fby=*/true}, (*arguments)[1],
                      (*arguments)[0], integer_one_node);
}

static tree parse_delay(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_use(where, callee, arguments, 3, 3, "sclk_delay(x, n, value)"))
    return error_mark_node;
  return leave_choice(where, callee, {OP_DELAY}, (*arguments)[0], (*arguments)[2],
                      integer_argument(where, (*arguments)[1], "a delay's length"));
}

static tree parse_window(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_use(where, callee, arguments, 3, 3, "sclk_window(x, size, hop)"))
    return error_mark_node;
  tree x = as_token((*arguments)[0]);
  tree size = folded((*arguments)[1]);
  if (!tree_fits_shwi_p(size) || tree_to_shwi(size) < 1)
    return refuse(location_or(size, where),
                  "a window's size must be an integer constant, 1 or more",
                  "write a number or an enum constant");
  if (token_obstacle(type_of(x)) ||
      tree_to_shwi(size) > NETWORK_MAX_STATE_BYTES / int_size_in_bytes(type_of(x)))
    return refuse(where, "this window is too large", "a node's state may hold 1 GiB");
  tree type = build_array_type_nelts(type_of(x), tree_to_shwi(size));
  return leave_marker(where, callee, {OP_WINDOW, type},
                      {x, size, integer_argument(where, (*arguments)[2], "a window's hop")});
}

static tree parse_ungroup(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!check_use(where, callee, arguments, 1, 1, "sclk_ungroup(a)"))
    return error_mark_node;
  tree group = as_token((*arguments)[0]);
  if (TREE_CODE(TREE_TYPE(group)) != ARRAY_TYPE)
    return refuse(where, "sclk_ungroup needs a stream of arrays",
                  "pass an array that a kernel writes, or that equations define item by item");
  return leave_marker(where, callee, {OP_UNGROUP, TREE_TYPE(type_of(group))},
                      {group, extent_of(TREE_TYPE(group))});
}

/* ---- Calls */

/* A window of other numbers than the parameter's converts them first. */
static tree retyped_window(location_t where, tree window, tree type) {
  tree call = unconverted(TREE_OPERAND(window, 0));
  const marker *m = marker_of(call);
  if (!m || m->kind != OP_WINDOW || array_rank(type) != 1 || array_rank(m->type) != 1 ||
      !tree_int_cst_equal(extent_of(type), extent_of(m->type)))
    return window;
  tree x = converted_to(where, TREE_TYPE(type), CALL_EXPR_ARG(call, 0));
  return leave_marker(EXPR_LOCATION(call), get_callee_fndecl(call), {OP_WINDOW, type},
                      {x, CALL_EXPR_ARG(call, 1), CALL_EXPR_ARG(call, 2)});
}

static tree stream_argument(location_t where, tree callee, const port_declaration *port,
                            tree argument) {
  tree token = as_token(argument);
  tree type = unqualified(port->type);
  if (TREE_CODE(type) != ARRAY_TYPE && TREE_CODE(TREE_TYPE(token)) != ARRAY_TYPE) {
    if (port->role == ROLE_INPUT)
      return converted_to(where, type, token);
    tree written = build_decl(where, VAR_DECL, get_identifier(port->name), type);
    return converted_to(where, TREE_TYPE(token), written) == error_mark_node ? error_mark_node
                                                                             : token;
  }
  if (INDIRECT_REF_P(token) && !same_type(type, type_of(token)))
    token = retyped_window(where, token, type);
  if (token == error_mark_node || same_type(type, type_of(token)))
    return token;
  return refuse(location_or(argument, where),
                diagnostic_text("'%s' of '%s' takes tokens of type '%s', but is given '%s'",
                                port->name, name_of(callee), type_text(type),
                                type_text(type_of(token))),
                "sclk_window makes arrays of a stream's tokens, and sclk_ungroup takes them apart");
}

tree mark_call(location_t where, tree callee, const port_list *ports, bool threadsafe,
               vec<tree, va_gc> *arguments) {
  if (!check_argument_count(where, callee, ports, arguments, 0))
    return error_mark_node;
  auto_vec<tree> converted;
  list_each (port, *ports) {
    tree argument = (*arguments)[converted.length()];
    if (port->role == ROLE_INPUT || port->role == ROLE_OUTPUT)
      converted.safe_push(stream_argument(where, callee, port, argument));
    else if (variably_modified_type_p(port->type, NULL_TREE))
      converted.safe_push(converted_to(where, const_ptr_type_node, argument));
    else
      converted.safe_push(converted_to(where, port->type, argument));
  }
  marker m = {is_node(callee) ? OP_IMPORT : OP_APPLY, void_type_node};
  m.callee = callee;
  m.ports = ports;
  m.threadsafe = threadsafe;
  return leave_marker(where, callee, m, converted);
}

static tree intercept_kernel(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  if (!inside_node())
    return NULL_TREE;
  const char *obstacle = kernel_token_obstacle(callee);
  auto *ports = arena_new(streams_arena(), port_list);
  for (tree parameter = DECL_ARGUMENTS(callee); parameter; parameter = DECL_CHAIN(parameter)) {
    stream_role role = role_of(parameter);
    if (role == STREAM_INOUT)
      obstacle = diagnostic_text("its parameter '%s' is both read and written", name_of(parameter));
    port_declaration port = {arena_string(streams_arena(), name_of(parameter)),
                             role == STREAM_PLAIN ? ROLE_VALUE
                             : role == STREAM_IN  ? ROLE_INPUT
                                                  : ROLE_OUTPUT,
                             role == STREAM_PLAIN ? TREE_TYPE(parameter) : declared_type(parameter),
                             0};
    front_keep(port.type);
    list_push(streams_arena(), *ports, port);
  }
  if (obstacle)
    return refuse(where,
                  diagnostic_text("a node cannot apply the kernel '%s' token by token: %s",
                                  name_of(callee), obstacle),
                  "use sclk_window for neighbours, and sclk_fby for a running result");
  return mark_call(where, callee, ports, true, arguments);
}

static const struct {
  const char *name;
  front_call_handler parse;
} operators[] = {{"sclk_when", parse_when},      {"sclk_merge", parse_merge},
                 {"sclk_buffer", parse_buffer},  {"sclk_fby", parse_fby},
                 {"sclk_delay", parse_delay},    {"sclk_window", parse_window},
                 {"sclk_ungroup", parse_ungroup}};

bool is_node_operator(const char *name) {
  for (const auto &known : operators)
    if (strcmp(known.name, name) == 0)
      return true;
  return false;
}

void node_operators_register() {
  for (const auto &known : operators)
    front_add_intrinsic(known.name, known.parse);
  kernel_call_interceptor = intercept_kernel;
}

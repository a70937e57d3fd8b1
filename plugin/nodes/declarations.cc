/* The word sclk_node, and the life of a node's declarations and definition. */

#include "plugin/gcc.h"

#include "plugin/byname/byname.h"
#include "plugin/nodes/body.h"
#include "plugin/nodes/nodes.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/storage.h"

static vec<declared_node *> nodes;
static vec<tree> recent_parameters; /* of the declaration being parsed */
static int errors_before_body;      /* -1 if the body is abandoned */

const vec<declared_node *> &all_nodes() {
  return nodes;
}

bool is_node(const_tree function) {
  return function && TREE_CODE(function) == FUNCTION_DECL && front_has_word(function, "node");
}

bool inside_node() {
  return is_node(current_function_decl);
}

void abandon_node_body() {
  errors_before_body = -1;
}

static bool read_port(tree parameter, port_declaration *port) {
  if (error_operand_p(parameter) || is_hidden_parameter(parameter))
    return false;
  stream_role role = role_of(parameter);
  port->name = arena_string(streams_arena(), name_of(parameter));
  port->type = front_keep(role == STREAM_PLAIN ? TREE_TYPE(parameter) : declared_type(parameter));
  port->role = role == STREAM_IN            ? ROLE_INPUT
               : role == STREAM_OUT         ? ROLE_OUTPUT
               : POINTER_TYPE_P(port->type) ? ROLE_POINTER
                                            : ROLE_VALUE;
  if (role > STREAM_OUT || is_memstream(parameter) || is_connector(parameter) ||
      (role == STREAM_IN && front_has_word(parameter, "out")))
    return refuse_declaration(parameter, "has a role that a node's parameter cannot have",
                              "use sclk_stream or sclk_out with the type of one token, or no word");
  if (const char *obstacle = token_obstacle(port->type))
    return refuse_declaration(parameter, obstacle, "give each of its extents as a constant");
  if (role == STREAM_OUT && TYPE_READONLY(strip_array_types(port->type)))
    return refuse_declaration(parameter, "is an output, but is const", "remove the 'const'");
  if (role == STREAM_PLAIN && front_has_word(parameter, "clock"))
    return refuse_declaration(parameter, "is a plain parameter, which takes any clock",
                              "declare it sclk_stream, or remove sclk_clock");
  return true;
}

/* Such as "if4x3" for `sclk_stream float x[3]`. Exported symbols depend on it. */
static void spell_port(text *out, const port_declaration *port) {
  tree item = strip_array_types(port->type);
  text_add(out, "%c%c%ld", "vvio"[port->role], item_kind(item), (long)int_size_in_bytes(item));
  for (tree level = port->type; TREE_CODE(level) == ARRAY_TYPE; level = TREE_TYPE(level))
    text_add(out, "x%ld", (long)tree_to_shwi(extent_of(level)));
}

static void read_ports(declared_node *node) {
  text types = text_create(streams_arena());
  node->ports = {};
  for (tree parameter = DECL_ARGUMENTS(node->decl); parameter; parameter = DECL_CHAIN(parameter)) {
    port_declaration port = {};
    if (read_port(parameter, &port))
      spell_port(&types, &port);
    else
      node->failed = true;
    list_push(streams_arena(), node->ports, port);
  }
  if (node->ports.count > NETWORK_MAX_PARAMETERS)
    node->failed = !refuse_declaration(node->decl, "has more than 256 parameters",
                                       "gather some in an array or a struct");
  if (!node->failed && node->types && strcmp(node->types, types.bytes) != 0)
    node->failed = !refuse_declaration(node->decl, "was declared with other roles or token sizes",
                                       "write the same parameters in both");
  node->types = types.bytes;
}

declared_node *node_of(tree function) {
  for (unsigned i = nodes.length(); i-- > 0;)
    if (nodes[i]->decl == function)
      return nodes[i];
  auto *node = arena_new(streams_arena(), declared_node);
  node->decl = front_keep(function);
  node->failed = !VOID_TYPE_P(TREE_TYPE(TREE_TYPE(function))) || stdarg_p(TREE_TYPE(function));
  nodes.safe_push(node);
  read_ports(node);
  return node;
}

/* ---- Signatures */

static const char rewrite_remedy[] = "write the prototype again, by compiling the definition with "
                                     "-fplugin-arg-streamclk-header=FILE";

static bool fits_ports(const node_signature *signature, const port_list *ports) {
  if (signature->ports.count != ports->count)
    return false;
  for (int i = 0; i < ports->count; i++) {
    node_role role = ports->items[i].role;
    if (signature->ports.items[i].role != (role == ROLE_POINTER ? ROLE_VALUE : role))
      return false;
  }
  return true;
}

static void accept_signature(declared_node *node, const char *source) {
  const char *problem = nullptr;
  if (node->signature_text) {
    if (strcmp(node->signature_text, source) != 0)
      problem = node->compiled ? "does not match its definition" : "does not match an earlier one";
  } else {
    node->signature = signature_parse(
        streams_arena(), arena_string(streams_arena(), name_of(node->decl)), source, &problem);
    if (node->signature)
      problem =
          fits_ports(node->signature, &node->ports) ? nullptr : "does not match its parameters";
    node->signature_text = arena_string(streams_arena(), source);
    node->signed_at = input_location;
  }
  if (problem)
    diagnose_error(input_location,
                   diagnostic_text("this signature of '%s' %s", name_of(node->decl), problem),
                   rewrite_remedy);
  node->failed |= problem != nullptr;
}

static const char *pending_signature; /* of the declaration being parsed */

static bool apply_signature(tree decl, tree arguments) {
  tree string = arguments ? string_in(TREE_VALUE(arguments)) : NULL_TREE;
  if (!string || TREE_CODE(decl) != FUNCTION_DECL)
    return refuse_declaration(decl, "cannot have this signature", rewrite_remedy);
  pending_signature = arena_string(streams_arena(), TREE_STRING_POINTER(string));
  return true;
}

/* A stale prototype is no mistake while it is being replaced, unless something has relied on it. */
static void check_against_prototype(declared_node *node, const char *actual) {
  if (!node->signature_text || strcmp(node->signature_text, actual) == 0)
    return;
  if (is_in_node_header(node->signed_at) && !node->state_type && !node->info)
    return;
  refuse_declaration(node->decl,
                     "has changed its state or its clocks since its prototype was written",
                     rewrite_remedy);
  diagnose_note(node->signed_at, "the prototype is here");
}

/* ---- Events */

/* GCC would fold `x - x` and `0 * x`, and with them the clocks that they tie. */
static void shield_from_folding(tree decl) {
  TREE_SIDE_EFFECTS(decl) = 1;
  TREE_USED(decl) = DECL_READ_P(decl) = 1;
}

static bool apply_node(tree decl, tree) {
  if (TREE_CODE(decl) != FUNCTION_DECL)
    return refuse_declaration(decl, "is not a function, so it cannot be a node",
                              "remove sclk_node");
  errors_before_body = errorcount;
  tree earlier = lookup_name(DECL_NAME(decl));
  if (front_has_word(decl, "kernel") || current_function_decl)
    return refuse_declaration(decl, "cannot be a node",
                              "declare it at file scope, and not as a kernel too");
  if (!VOID_TYPE_P(TREE_TYPE(TREE_TYPE(decl))) || stdarg_p(TREE_TYPE(decl)))
    refuse_declaration(decl, "is a node, which cannot return a value or take '...'",
                       "make it void, and give it sclk_out parameters");
  else if (earlier && TREE_CODE(earlier) == FUNCTION_DECL && !is_node(earlier) &&
           !DECL_IS_UNDECLARED_BUILTIN(earlier))
    refuse_declaration(decl, "was declared before as an ordinary function",
                       "put sclk_node on every declaration");
  for (tree parameter : recent_parameters)
    shield_from_folding(parameter);
  front_hook_calls(decl, call_node);
  return true;
}

static void refuse_pins(tree function) {
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    if (front_has_word(parameter, "clock"))
      refuse_declaration(parameter, "has a clock, but is not a parameter of a node",
                         "remove sclk_clock, or declare the function sclk_node");
}

static void finish_declaration(void *data, void *) {
  tree decl = (tree)data;
  if (TREE_CODE(decl) == PARM_DECL) {
    if (role_of(decl) != STREAM_PLAIN)
      recent_parameters.safe_push(front_keep(decl));
    return;
  }
  recent_parameters.truncate(0);
  if (VAR_P(decl) && inside_node() && !is_global_var(decl) &&
      !(TREE_READONLY(decl) && DECL_INITIAL(decl) && TREE_CONSTANT(DECL_INITIAL(decl)) &&
        !pin_of(decl)))
    shield_from_folding(decl);
  if (is_node(decl)) {
    front_hook_calls(decl, call_node);
    declared_node *node = node_of(decl);
    if (pending_signature && !node->failed)
      accept_signature(node, pending_signature);
  } else if (TREE_CODE(decl) == FUNCTION_DECL) {
    refuse_pins(decl);
  }
  pending_signature = nullptr;
}

static void compile_definition(declared_node *node) {
  network *net = read_node_body(node);
  node->compiled = net && net->errors.count == 0 ? node_compile(net) : nullptr;
  if (net)
    list_each (mistake, net->errors)
      diagnose_error((location_t)mistake->location, mistake->cause, mistake->remedy);
  if (!node->compiled)
    return;
  const char *signature = signature_print(streams_arena(), &node->compiled->signature);
  check_against_prototype(node, signature);
  node->signature_text = signature;
  node->signature = &node->compiled->signature;
  describe_node(node);
  define_node_tables(node);
  offer_node(node);
}

static void finish_definition(void *data, void *) {
  tree decl = (tree)data;
  recent_parameters.truncate(0);
  pending_signature = nullptr;
  if (!is_node(decl)) {
    refuse_pins(decl);
    return;
  }
  front_hook_calls(decl, call_node);
  declared_node *node = node_of(decl);
  if (!node->failed)
    read_ports(node);
  if (!node->failed && !node->compiled && errorcount == errors_before_body)
    compile_definition(node);
  node->failed |= !node->compiled;
  DECL_SAVED_TREE(decl) = build_empty_stmt(DECL_SOURCE_LOCATION(decl));
}

/* A node's own function never reaches the object file. */
static void finish_file() {
  check_token_functions();
  for (declared_node *node : nodes) {
    if (!node->compiled && !node->failed && !TREE_PUBLIC(node->decl) &&
        (node->info || node->unsigned_info))
      refuse_declaration(node->decl, "is a static node that is called, but never defined",
                         "define it in this file, or remove 'static'");
    if (cgraph_node *symbol = seen_error() ? nullptr : cgraph_node::get(node->decl))
      symbol->remove();
  }
  write_node_header();
}

void nodes_register(const char *plugin) {
  if (!compiling_c())
    return;
  front_add_word("node", apply_node);
  front_add_word("signature", apply_signature);
  node_arrays_register(plugin);
  register_callback(plugin, PLUGIN_FINISH_DECL, finish_declaration, nullptr);
  register_callback(plugin, PLUGIN_PRE_GENERICIZE, finish_definition, nullptr);
  front_after_parsing(finish_file);
  words_register(plugin);
  frames_register(plugin);
  node_operators_register();
  node_calls_register();
}

/* Running a node from ordinary code: on whole streams, or piece by piece with a state. */

#include "plugin/gcc.h"

#include "plugin/nodes/node.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/storage.h"

/* A call that has been checked: a value for each of the node's parameters, and perhaps a state. */
struct node_call {
  location_t where;
  declared_node *node;
  tree state;
  auto_vec<tree> values{};
};

static bool is_plain(const port_declaration *port) {
  return port->role == ROLE_VALUE || port->role == ROLE_POINTER;
}

tree thread_team() {
  tree start = flag_openmp ? builtin_decl_explicit(BUILT_IN_GOMP_PARALLEL) : NULL_TREE;
  return start ? build_fold_addr_expr(start) : null_pointer_node;
}

/* Calls the runtime's ENTRY from a function of its own, whose parameters give the plain values
   their addresses. */
static tree build_call(node_call *call, const char *entry) {
  for (tree value : call->values)
    if (value == error_mark_node)
      return value;
  location_t where = call->where;
  if (call->state)
    call->values.safe_push(fold_convert(ptr_type_node, call->state));
  site_frame frame;
  frame.body = NULL_TREE;
  for (tree value : call->values)
    frame.values.safe_push(front_parameter(where, "value", TYPE_MAIN_VARIANT(TREE_TYPE(value))));
  frame.function =
      front_declare_function(where, name_of(call->node->decl), unique_symbol("sclk.node"),
                             call->state ? integer_type_node : void_type_node, frame.values, false);
  auto_vec<tree> pointers;
  list_each (port, call->node->ports) {
    tree value = frame.values[pointers.length()];
    pointers.safe_push(is_plain(port) ? address_of(value) : value);
  }
  tree list =
      pointers.is_empty() ? null_pointer_node : local_array(&frame, ptr_type_node, pointers);
  tree site = describe_site(where);
  tree info = node_info_address(where, call->node);
  tree last = call->state ? runtime_call(where, entry, {site, info, frame.values.last(), list})
                          : runtime_call(where, entry, {site, info, list, thread_team()});
  append_to_statement_list(call->state ? front_return(frame.function, last) : last, &frame.body);
  front_define_function(frame.function, frame.body);
  return build_call_expr_loc_array(where, frame.function, (int)call->values.length(),
                                   call->values.address());
}

static const char *describe_port(const declared_node *node, const port_declaration *port) {
  return diagnostic_text("argument %d ('%s') of '%s'", (int)(port - node->ports.items) + 1,
                         port->name, name_of(node->decl));
}

static tree plain_value(location_t where, const port_declaration *port, tree argument) {
  named_array array;
  if (find_array(argument, &array) && array.decl && is_memstream(array.decl))
    argument = taken(folded(argument));
  return converted_to(where, port->type, argument);
}

/* ---- Whole streams */

static tree whole_stream(location_t where, const declared_node *node, int index, tree argument) {
  const port_declaration *port = &node->ports.items[index];
  bool is_output = port->role == ROLE_OUTPUT;
  /* Under a condition, only running can tell. */
  bool is_certain = node->compiled && !network_merges_by_data(node->compiled->net);
  if (is_output && is_certain && node->signature->ports.items[index].endless &&
      is_connector(unconverted(argument)))
    return refuse(
        where,
        diagnostic_text("%s is a connector, but its stream is endless", describe_port(node, port)),
        "pass an array, which takes as many tokens as it holds");
  return describe_argument(where, argument, port->type, is_output, describe_port(node, port));
}

static tree call_inside_node(location_t where, declared_node *node, vec<tree, va_gc> *arguments) {
  if (node->decl == current_function_decl)
    return refuse(where, diagnostic_text("the node '%s' calls itself", name_of(node->decl)),
                  "a network is finite: write the feedback as equations, with sclk_fby");
  if (!node->signature)
    return refuse(
        where, diagnostic_text("the clocks of '%s' are not known here", name_of(node->decl)),
        "define it first, or include the prototype that -fplugin-arg-streamclk-header= writes");
  return mark_call(where, node->decl, &node->ports, false, arguments);
}

tree call_node(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  node_call call = {where, node_of(callee), NULL_TREE};
  if (call.node->failed) {
    abandon_node_body();
    return error_mark_node;
  }
  if (inside_node())
    return call_inside_node(where, call.node, arguments);
  if (!check_call_context(where, name_of(callee)) ||
      !check_argument_count(where, callee, &call.node->ports, arguments, 0))
    return error_mark_node;
  for (int i = 0; i < call.node->ports.count; i++) {
    const port_declaration *port = &call.node->ports.items[i];
    call.values.safe_push(is_plain(port) ? plain_value(where, port, (*arguments)[i])
                                         : whole_stream(where, call.node, i, (*arguments)[i]));
  }
  return build_call(&call, "sclk_node_call_");
}

/* ---- Piece by piece */

/* The node that the first argument names, if its state is known; else null, after an error. */
static declared_node *node_named(location_t where, vec<tree, va_gc> *arguments, unsigned least,
                                 unsigned most, const char *usage) {
  unsigned count = vec_safe_length(arguments);
  tree function = count > 0 ? unconverted((*arguments)[0]) : NULL_TREE;
  if (function && TREE_CODE(function) == ADDR_EXPR)
    function = TREE_OPERAND(function, 0);
  if (!is_node(function) || count < least || count > most) {
    diagnose_error(where,
                   is_node(function) ? "wrong number of arguments" : "expected the name of a node",
                   diagnostic_text("write %s", usage));
    return nullptr;
  }
  declared_node *node = node_of(function);
  if (!node->signature && !node->failed)
    diagnose_error(where, diagnostic_text("the state of '%s' is not known here", name_of(function)),
                   "define the node first, or include the prototype that "
                   "-fplugin-arg-streamclk-header= writes");
  return node->signature && !node->failed ? node : nullptr;
}

static tree state_type(declared_node *node) {
  if (!node->state_type) {
    tree bytes = build_array_type_nelts(unsigned_char_type_node, node->signature->state_bytes);
    tree field = build_decl(BUILTINS_LOCATION, FIELD_DECL, get_identifier("bytes_"), bytes);
    SET_DECL_ALIGN(field, node->signature->state_alignment * BITS_PER_UNIT);
    DECL_USER_ALIGN(field) = 1;
    node->state_type = front_keep(make_node(RECORD_TYPE));
    finish_builtin_struct(node->state_type, diagnostic_text("sclk_state_%s", name_of(node->decl)),
                          field, NULL_TREE);
  }
  return node->state_type;
}

/* After an error it points to a stand-in, so that the declaration goes on without more. */
static tree pointer_to_state(location_t where, tree, vec<tree, va_gc> *arguments) {
  declared_node *node = node_named(where, arguments, 1, 1, "sclk_state(node)");
  return build_int_cst(build_pointer_type(node ? state_type(node) : char_type_node), 0);
}

static tree checked_state(location_t where, declared_node *node, tree argument) {
  tree type = TREE_TYPE(argument);
  if (POINTER_TYPE_P(type) && !TYPE_READONLY(TREE_TYPE(type)) &&
      (VOID_TYPE_P(TREE_TYPE(type)) || TYPE_MAIN_VARIANT(TREE_TYPE(type)) == state_type(node)))
    return folded(argument);
  return refuse(location_or(argument, where),
                diagnostic_text("this is not a pointer to a state of '%s'", name_of(node->decl)),
                diagnostic_text("declare 'sclk_state(%s) s;' and pass '&s'", name_of(node->decl)));
}

static tree call_reset(location_t where, tree, vec<tree, va_gc> *arguments) {
  declared_node *node = node_named(where, arguments, 2, 2, "sclk_reset(node, &state)");
  tree state = node ? checked_state(where, node, (*arguments)[1]) : error_mark_node;
  if (state == error_mark_node)
    return state;
  return runtime_call(where, "sclk_node_reset_",
                      {describe_site(where), node_info_address(where, node), state});
}

/* The type of the tokens, if TYPE is that of a pointer to an sclk_port. */
static tree tokens_of_port(tree type) {
  tree port = POINTER_TYPE_P(type) ? TREE_TYPE(type) : NULL_TREE;
  tree data = port && TREE_CODE(port) == RECORD_TYPE && !TYPE_READONLY(port) ? TYPE_FIELDS(port)
                                                                             : NULL_TREE;
  tree count = data ? DECL_CHAIN(data) : NULL_TREE;
  bool is_port = count && !DECL_CHAIN(count) && POINTER_TYPE_P(TREE_TYPE(data)) &&
                 same_type(TREE_TYPE(count), size_type_node);
  return is_port ? TREE_TYPE(TREE_TYPE(data)) : NULL_TREE;
}

static tree checked_port(location_t where, const declared_node *node, const port_declaration *port,
                         tree argument) {
  tree tokens = tokens_of_port(TREE_TYPE(argument));
  bool is_output = port->role == ROLE_OUTPUT;
  if (tokens && same_type(tokens, port->type) &&
      !(is_output && TYPE_READONLY(strip_array_types(tokens))))
    return fold_convert(ptr_type_node, folded(argument));
  return refuse(
      location_or(argument, where),
      diagnostic_text("the argument for '%s' of '%s' is not a pointer to a port of '%s'",
                      port->name, name_of(node->decl), type_text(TYPE_MAIN_VARIANT(port->type))),
      diagnostic_text("declare 'sclk_port(%s%s) p = {data, count};' and pass '&p'",
                      is_output ? "" : "const ", type_text(TYPE_MAIN_VARIANT(port->type))));
}

static tree call_with_state(location_t where, tree callee, vec<tree, va_gc> *arguments) {
  const char *usage = diagnostic_text(
      "%s(node, &state, ...), with a value or a port for each parameter", name_of(callee));
  node_call call = {where, node_named(where, arguments, 2, UINT_MAX, usage), NULL_TREE};
  if (inside_node())
    return refuse(where, diagnostic_text("%s is used inside a node", name_of(callee)),
                  "call the other node by its name, with streams");
  if (!call.node || !check_call_context(where, name_of(callee)) ||
      !check_argument_count(where, call.node->decl, &call.node->ports, arguments, 2))
    return error_mark_node;
  call.state = checked_state(where, call.node, (*arguments)[1]);
  list_each (port, call.node->ports) {
    tree argument = (*arguments)[2 + call.values.length()];
    call.values.safe_push(is_plain(port) ? plain_value(where, port, argument)
                                         : checked_port(where, call.node, port, argument));
  }
  if (call.state == error_mark_node)
    return error_mark_node;
  return build_call(&call, id_equal(DECL_NAME(callee), "sclk_run") ? "sclk_node_run_"
                                                                   : "sclk_node_flush_");
}

void node_calls_register() {
  front_add_intrinsic("sclk_state_of_", pointer_to_state);
  front_add_intrinsic("sclk_reset", call_reset);
  front_add_intrinsic("sclk_run", call_with_state);
  front_add_intrinsic("sclk_flush", call_with_state);
}

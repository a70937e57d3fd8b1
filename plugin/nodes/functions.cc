/* Token functions: each C expression of a node, and each kernel or C function that it calls,
   becomes a small function of its own, which GCC compiles and the pass can read. */

#include "plugin/gcc.h"

#include "plugin/nodes/draft.h"

struct known_function {
  tree key;
  tree type;
  const token_function *function;
};

static vec<known_function> known_functions;

void draft_start(token_draft *d, location_t where, const char *name, tree result) {
  const char *symbol = unique_symbol(diagnostic_text("%s.token", name_of(current_function_decl)));
  d->where = where;
  d->by_value = {};
  d->function = arena_new(streams_arena(), token_function);
  d->function->name = arena_string(streams_arena(), name);
  d->function->returns_result = is_scalar_token(result);
  d->decl = front_declare_function(
      where, name_of(current_function_decl), symbol,
      is_scalar_token(result) ? TYPE_MAIN_VARIANT(result) : void_type_node, vNULL, false);
  d->function->host = d->decl;
}

tree draft_add_parameter(token_draft *d, const char *name, tree type, bool by_value) {
  tree parameter = front_parameter(d->where, name,
                                   by_value ? TYPE_MAIN_VARIANT(type) : build_pointer_type(type));
  d->parameters.safe_push(parameter);
  list_push(streams_arena(), d->by_value, by_value);
  return by_value ? parameter : build1(INDIRECT_REF, type, parameter);
}

static const token_function *finish_draft(token_draft *d, tree statements) {
  d->function->by_value = d->by_value.items;
  front_set_parameters(d->decl, d->parameters);
  front_define_function(d->decl, statements);
  return d->function;
}

const token_function *draft_finish_with_value(token_draft *d, tree value, tree type) {
  type = TYPE_MAIN_VARIANT(type);
  if (d->function->returns_result)
    return finish_draft(d, front_return(d->decl, fold_convert(type, value)));
  return finish_draft(d, assignment(draft_add_parameter(d, "result", type, false), value));
}

int apply_function(node_body *body, location_t where, const token_function *function,
                   int_list operands, tree type) {
  operation op = operation_at(OP_APPLY, where);
  op.operands = operands;
  op.function = function;
  return network_add_value(body->net, op, token_type_of(type));
}

const token_function *find_known_function(tree key, tree type) {
  for (const known_function &known : known_functions)
    if (same_type(known.type, type) && operand_equal_p(known.key, key, OEP_BITWISE))
      return known.function;
  return nullptr;
}

const token_function *remember_function(tree key, tree type, const token_function *function) {
  known_functions.safe_push({front_keep(key), front_keep(type), function});
  return function;
}

/* ---- Functions that no expression spells */

int apply_conversion(node_body *body, location_t where, int operand, tree from, tree to) {
  token_draft d;
  draft_start(&d, where, "a conversion", to);
  d.function->is_arithmetic = true;
  tree token = draft_add_parameter(&d, "token", from, is_scalar_token(from));
  return apply_function(
      body, where, draft_finish_with_value(&d, folded(convert(TYPE_MAIN_VARIANT(to), token)), to),
      network_wires(body->net, operand, -1), to);
}

int apply_negation(node_body *body, location_t where, int operand) {
  token_draft d;
  draft_start(&d, where, "!", boolean_type_node);
  d.function->is_arithmetic = d.function->is_negation = true;
  tree value = invert_truthvalue(draft_add_parameter(&d, "token", boolean_type_node, true));
  return apply_function(body, where, draft_finish_with_value(&d, value, boolean_type_node),
                        network_wires(body->net, operand, -1), boolean_type_node);
}

int apply_assembly(node_body *body, location_t where, const vec<stream_piece> &pieces, tree type) {
  token_draft d;
  draft_start(&d, where, "an array", type);
  d.function->is_arithmetic = true;
  int_list operands = {};
  auto_vec<tree> items;
  for (const stream_piece &item : pieces) {
    list_push(streams_arena(), operands, item.wire);
    items.safe_push(draft_add_parameter(&d, "item", item.type, is_scalar_token(item.type)));
  }
  tree array = address_of(draft_add_parameter(&d, "result", type, false));
  tree statements = NULL_TREE;
  for (unsigned i = 0; i < pieces.length(); i++) {
    tree at = fold_build_pointer_plus_hwi(array, pieces[i].offset);
    append_to_statement_list(
        assignment(item_at(TYPE_MAIN_VARIANT(pieces[i].type), at, size_zero_node), items[i]),
        &statements);
  }
  return apply_function(body, where, finish_draft(&d, statements), operands, type);
}

tree operand_type(const port_declaration *port) {
  if (variably_modified_type_p(port->type, NULL_TREE))
    return const_ptr_type_node;
  if (port->frame > NETWORK_MAX_STATE_BYTES / MAX(int_size_in_bytes(port->type), 1))
    return error_mark_node;
  return port->frame ? build_array_type_nelts(port->type, port->frame) : port->type;
}

/* Adds the parameter for a port, and returns what to pass on for it. */
static tree pass_port(token_draft *d, const port_declaration *port, tree *statements) {
  tree type = operand_type(port);
  tree item = strip_array_types(type);
  bool is_plain = port->role == ROLE_VALUE;
  tree token = draft_add_parameter(d, port->name, type, is_plain && is_scalar_token(type));
  if (port->role == ROLE_INPUT && port->frame)
    d->function->may_scribble |= !TYPE_READONLY(strip_array_types(type));
  else if (port->role == ROLE_OUTPUT && int_size_in_bytes(type) > int_size_in_bytes(item))
    d->function->needs_clearing = true;
  else if (port->role == ROLE_OUTPUT)
    append_to_statement_list(
        assignment(item_at(item, address_of(token), size_zero_node), build_zero_cst(item)),
        statements);
  return is_plain ? token : address_of(token);
}

const token_function *function_for_call(location_t where, const marker *call) {
  if (const token_function *known = find_known_function(call->callee, void_type_node))
    return known;
  token_draft d;
  draft_start(&d, where, name_of(call->callee), void_type_node);
  d.function->calls_out = !is_kernel(call->callee);
  d.function->is_threadsafe = call->threadsafe;
  tree target = d.function->calls_out ? call->callee : kernel_element_function(where, call->callee);

  auto_vec<tree> arguments;
  arguments.safe_grow_cleared(call->ports->count);
  tree statements = NULL_TREE;
  for (bool outputs : {false, true})
    for (int i = 0; i < call->ports->count; i++)
      if ((call->ports->items[i].role == ROLE_OUTPUT) == outputs)
        arguments[i] = pass_port(&d, &call->ports->items[i], &statements);
  if (!d.function->calls_out)
    arguments.safe_push(null_pointer_node);
  tree types = TYPE_ARG_TYPES(TREE_TYPE(target));
  for (unsigned i = 0; i < arguments.length() && types; i++, types = TREE_CHAIN(types))
    if (POINTER_TYPE_P(TREE_VALUE(types)))
      arguments[i] = fold_convert(ptr_type_node, arguments[i]);
  tree function = build_fold_addr_expr(target);
  append_to_statement_list_force(build_call_array_loc(where, TREE_TYPE(TREE_TYPE(target)), function,
                                                      (int)arguments.length(), arguments.address()),
                                 &statements);
  return remember_function(call->callee, void_type_node, finish_draft(&d, statements));
}

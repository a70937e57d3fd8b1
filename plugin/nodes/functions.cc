/* Token functions: each C expression of a node, and each kernel or C function that it calls,
   becomes a small function of its own, which GCC compiles and the pass can read. */

#include "plugin/gcc.h"

#include "plugin/nodes/body.h"
#include "plugin/streams/kernel.h"

/* A token function that is being built. */
struct token_draft {
  location_t where;
  tree decl;
  token_function *function;
  auto_vec<tree> parameters;
  LIST(bool) by_value;
};

struct known_function {
  tree key; /* a constant expression, or the function that is called */
  tree type;
  const token_function *function;
};

struct unchecked_function {
  const char *node;
  tree decl;
};

static vec<known_function> known_functions;
static vec<unchecked_function> unchecked_functions;

/* RESULT is the type of the one result, or void if there are others. */
static void start_draft(token_draft *d, location_t where, const char *name, tree result) {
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

/* Adds a parameter, and returns the token that it holds or points to. */
static tree add_parameter(token_draft *d, const char *name, tree type, bool by_value) {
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

static const token_function *finish_with_value(token_draft *d, tree value, tree type) {
  type = TYPE_MAIN_VARIANT(type);
  if (d->function->returns_result)
    return finish_draft(d, front_return(d->decl, fold_convert(type, value)));
  return finish_draft(d, assignment(add_parameter(d, "result", type, false), value));
}

static int apply(node_body *body, location_t where, const token_function *function,
                 int_list operands, tree type) {
  operation op = operation_at(OP_APPLY, where);
  op.operands = operands;
  op.function = function;
  return network_add_value(body->net, op, token_type_of(type));
}

static const token_function *find_known(tree key, tree type) {
  for (const known_function &known : known_functions)
    if (same_type(known.type, type) && operand_equal_p(known.key, key, OEP_BITWISE))
      return known.function;
  return nullptr;
}

static const token_function *remember(tree key, tree type, const token_function *function) {
  known_functions.safe_push({front_keep(key), front_keep(type), function});
  return function;
}

/* ---- Expressions */

/* Copies an expression into a draft, with a parameter in the place of each stream. */
struct token_copier {
  node_body *body;
  const equation *in;
  const equation *whole; /* of which `in` may be a branch */
  token_draft *d;
  int_list operands = {};
  auto_vec<tree> tokens{}; /* for each operand */
  hash_map<tree, tree> *inner =
      nullptr; /* the copies of its own variables, labels and saved values */
  bool takes_address = false;
  bool uses_counter = false;
  int inlined = 0;
};

static tree copy(token_copier *c, tree expression);
static tree copy_of_cases(token_copier *c, const equation *e, tree type);

static tree token_of(token_copier *c, int wire, tree type) {
  for (int i = 0; i < c->operands.count; i++)
    if (c->operands.items[i] == wire)
      return unshare_expr(c->tokens[i]);
  const char *name = c->body->net->wires.items[wire].name;
  list_push(streams_arena(), c->operands, wire);
  c->d->function->is_arithmetic &= TREE_CODE(type) != ARRAY_TYPE;
  c->tokens.safe_push(add_parameter(c->d, name ? name : "token", type, is_scalar_token(type)));
  return unshare_expr(c->tokens.last());
}

static tree token_in(token_copier *c, const place *part) {
  const equation *sum = c->whole;
  if (sum->sum_so_far >= 0 && part->variable == sum->target.variable &&
      part->offset == sum->target.offset && same_type(part->type, sum->target.type))
    return token_of(c, sum->sum_so_far, part->type);
  stream_piece whole = piece_holding(c->body, c->in->where, part);
  tree token = token_of(c, whole.wire, whole.type);
  if (same_type(whole.type, part->type))
    return token;
  tree start = fold_build_pointer_plus_hwi(address_of(token), part->offset - whole.offset);
  return build1(INDIRECT_REF, part->type, fold_convert(build_pointer_type(part->type), start));
}

/* A pointer may reach all of its array, so it is taken into the whole of the variable. */
static tree address_in(token_copier *c, const place *part, tree pointer_type) {
  place whole = {part->variable, 0, part->variable->type};
  bool is_row = part->type && TREE_CODE(part->type) == ARRAY_TYPE;
  tree start = address_of(token_in(c, is_row ? part : &whole));
  c->takes_address = true;
  return fold_convert(pointer_type, fold_build_pointer_plus_hwi(start, is_row ? 0 : part->offset));
}

static tree copy_of_local(token_copier *c, tree decl) {
  if (tree *known = c->inner->get(decl))
    return *known;
  tree fresh = TREE_CODE(decl) == LABEL_DECL
                   ? create_artificial_label(DECL_SOURCE_LOCATION(decl))
                   : front_local(c->d->decl, name_of(decl), TREE_TYPE(decl));
  DECL_CONTEXT(fresh) = c->d->decl;
  c->inner->put(decl, fresh);
  if (VAR_P(decl)) {
    TREE_ADDRESSABLE(fresh) = TREE_ADDRESSABLE(decl);
    DECL_INITIAL(fresh) = copy(c, DECL_INITIAL(decl));
  }
  return fresh;
}

static tree copy_of_branch_local(token_copier *c, stream_variable *local) {
  if (!c->body->failed && (local->being_inlined || ++c->inlined > NETWORK_MAX_OPERATIONS / 100))
    refuse_in(c->body, local->inlined->where,
              diagnostic_text("'%s', a local of one branch, %s", name_of(local->decl),
                              local->being_inlined ? "depends on itself" : "is used too often"),
              "define it before the 'if'");
  if (c->body->failed)
    return build_zero_cst(local->type);
  local->being_inlined = true;
  tree value = copy_of_cases(c, local->inlined, local->type);
  local->being_inlined = false;
  return value;
}

static tree copy_of_name(token_copier *c, tree decl) {
  const scope *bound = look_up(c->in->names, decl);
  c->uses_counter |= bound && bound->value;
  if (tree value = constant_value(c->in->names, decl))
    return value;
  if (bound && !bound->variable) {
    refuse_in(c->body, c->in->where,
              diagnostic_text("the counter '%s' has no value here", name_of(decl)),
              "use it inside its loop");
    return build_zero_cst(TREE_TYPE(decl));
  }
  if (bound && bound->variable->inlined)
    return copy_of_branch_local(c, bound->variable);
  if (bound) {
    place whole = {bound->variable, 0, bound->variable->type};
    bool decayed = TREE_CODE(whole.type) == ARRAY_TYPE && TREE_CODE(decl) == PARM_DECL;
    return decayed ? address_in(c, &whole, TREE_TYPE(decl)) : token_in(c, &whole);
  }
  bool is_local = TREE_CODE(decl) == LABEL_DECL || (VAR_P(decl) && !is_global_var(decl));
  return is_local ? copy_of_local(c, decl) : decl;
}

static void check_assignment(token_copier *c, tree expression) {
  tree target = base_of(TREE_OPERAND(expression, 0));
  if (DECL_P(target) && look_up(c->in->names, target))
    refuse_in(c->body, location_or(expression, c->in->where),
              diagnostic_text("'%s' is changed inside an expression", name_of(target)),
              "give each stream one equation of its own; sclk_fby gives its previous token");
}

static tree copy_of_address(token_copier *c, tree address) {
  tree object = TREE_OPERAND(address, 0);
  place found;
  if (find_place(c->in->names, object, &found))
    return address_in(c, &found, TREE_TYPE(address));
  tree base = base_of(object);
  if (DECL_P(base) && (is_global_var(base) || TREE_CODE(base) == FUNCTION_DECL) && object == base)
    return unshare_expr(address);
  const scope *bound = DECL_P(base) ? look_up(c->in->names, base) : nullptr;
  if (bound && (!bound->variable || bound->variable->inlined)) {
    refuse_in(c->body, c->in->where, diagnostic_text("'%s' has no address", name_of(base)),
              "copy it to a local that is defined outside any 'if'");
    return build_zero_cst(TREE_TYPE(address));
  }
  c->takes_address |= bound != nullptr;
  return fold_convert(TREE_TYPE(address), address_of(copy(c, object)));
}

/* The copy of what needs more than copying its operands, or null. */
static tree copy_specially(token_copier *c, tree part) {
  tree_code code = TREE_CODE(part);
  place found;
  if (DECL_P(part))
    return copy_of_name(c, part);
  if (const marker *m = marker_of(part)) {
    tree token =
        token_of(c, wire_of_marker(c->body, c->in, part), m->ports ? integer_type_node : m->type);
    c->takes_address |= TREE_CODE(m->type) == ARRAY_TYPE;
    return TREE_CODE(m->type) == ARRAY_TYPE ? address_of(token) : token;
  }
  if (code == ADDR_EXPR)
    return copy_of_address(c, part);
  if ((code == ARRAY_REF || code == INDIRECT_REF) && find_place(c->in->names, part, &found))
    return token_in(c, &found);
  if (code == BIND_EXPR)
    return build3(BIND_EXPR, TREE_TYPE(part), NULL_TREE, copy(c, BIND_EXPR_BODY(part)), NULL_TREE);
  if (code == STATEMENT_LIST) {
    tree list = alloc_stmt_list();
    TREE_TYPE(list) = TREE_TYPE(part);
    for (tree_stmt_iterator at = tsi_start(part); !tsi_end_p(at); tsi_next(&at))
      append_to_statement_list_force(copy(c, tsi_stmt(at)), &list);
    return list;
  }
  if (code == MODIFY_EXPR || (code >= PREDECREMENT_EXPR && code <= POSTINCREMENT_EXPR))
    check_assignment(c, part);
  return NULL_TREE;
}

static tree copy(token_copier *c, tree expression) {
  if (!expression || CONSTANT_CLASS_P(expression) || TYPE_P(expression))
    return expression;
  if (tree *known = c->inner->get(expression))
    return *known;
  if (tree special = copy_specially(c, expression))
    return special;
  tree fresh = copy_node(expression);
  if (TREE_CODE(expression) == SAVE_EXPR || TREE_CODE(expression) == TARGET_EXPR)
    c->inner->put(expression, fresh);
  if (TREE_CODE(expression) == TARGET_EXPR) {
    /* GCC declares this variable itself, when it lowers the expression. */
    tree slot = copy_node(TARGET_EXPR_SLOT(expression));
    DECL_CONTEXT(slot) = c->d->decl;
    c->inner->put(TARGET_EXPR_SLOT(expression), slot);
  }
  if (TREE_CODE(expression) == CONSTRUCTOR) {
    CONSTRUCTOR_ELTS(fresh) = vec_safe_copy(CONSTRUCTOR_ELTS(expression));
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(fresh); i++)
      CONSTRUCTOR_ELT(fresh, i)->value = copy(c, CONSTRUCTOR_ELT(fresh, i)->value);
  } else if (EXPR_P(expression)) {
    for (int i = VL_EXP_CLASS_P(fresh) ? 1 : 0; i < TREE_OPERAND_LENGTH(fresh); i++)
      TREE_OPERAND(fresh, i) = copy(c, TREE_OPERAND(fresh, i));
  }
  return fresh;
}

/* A copy that shares no saved value with another of the same expression. */
static tree copy_afresh(token_copier *c, tree expression) {
  hash_map<tree, tree> own;
  hash_map<tree, tree> *outer = c->inner;
  c->inner = &own;
  tree fresh = copy(c, expression);
  c->inner = outer;
  return fresh;
}

static tree copy_of_cases(token_copier *c, const equation *e, tree type) {
  const equation *around = c->in;
  c->in = e;
  tree value = copy_afresh(c, e->value);
  c->in = around;
  if (!e->if_true)
    return AGGREGATE_TYPE_P(type) ? value : fold_convert(type, value);
  tree if_true = copy_of_cases(c, e->if_true, type);
  return build3(COND_EXPR, type, value, if_true, copy_of_cases(c, e->if_false, type));
}

/* A short name for pictures and messages: the outermost operator, function or constant. */
static const char *label_for(tree expression) {
  while (expression && (CONVERT_EXPR_P(expression) || TREE_CODE(expression) == FLOAT_EXPR ||
                        TREE_CODE(expression) == FIX_TRUNC_EXPR))
    expression = TREE_OPERAND(expression, 0);
  if (!expression || TREE_CODE(expression) == COND_EXPR)
    return "?:";
  if (TREE_CODE(expression) == INTEGER_CST && tree_fits_shwi_p(expression))
    return diagnostic_text("%ld", (long)tree_to_shwi(expression));
  if (TREE_CODE(expression) == REAL_CST) {
    char digits[40];
    real_to_decimal(digits, TREE_REAL_CST_PTR(expression), sizeof digits, 6, 1);
    return diagnostic_text("%g", atof(digits));
  }
  if (TREE_CODE(expression) == CALL_EXPR && get_callee_fndecl(expression) && !marker_of(expression))
    return name_of(get_callee_fndecl(expression));
  if (DECL_P(expression) || marker_of(expression))
    return "a conversion";
  const char *symbol = op_symbol_code(TREE_CODE(expression));
  bool is_operator = BINARY_CLASS_P(expression) || truth_value_p(TREE_CODE(expression));
  return is_operator && !strchr(symbol, '?') ? symbol : "an expression";
}

/* A condition that is written twice is one clock. */
static const known_wire *same_condition(const token_copier *c, tree expression) {
  list_each (known, c->body->conditions)
    if (known->operands.count == c->operands.count &&
        memcmp(known->operands.items, c->operands.items, c->operands.count * sizeof(int)) == 0 &&
        operand_equal_p(known->expression, expression, OEP_MATCH_SIDE_EFFECTS))
      return known;
  return nullptr;
}

int apply_expression(node_body *body, const equation *e, tree expression, tree type) {
  token_draft d;
  start_draft(&d, e->where, label_for(expression), type);
  d.function->is_arithmetic = true;
  token_copier c = {body, e, e, &d};
  tree value = expression ? copy_afresh(&c, expression) : copy_of_cases(&c, e, type);
  if (body->failed)
    return NETWORK_INSTANTS;
  if (c.operands.count == 0)
    if (const token_function *known = find_known(value, type))
      return apply(body, e->where, known, c.operands, type);
  bool is_condition =
      TREE_CODE(type) == BOOLEAN_TYPE && expression && c.operands.count > 0 && !c.uses_counter;
  if (const known_wire *known = is_condition ? same_condition(&c, expression) : nullptr)
    return known->wire;

  d.function->holds_address = c.takes_address && POINTER_TYPE_P(type);
  if (c.operands.count == 0)
    remember(unshare_expr(value), type, d.function);
  unchecked_functions.safe_push({body->net->name, d.decl});
  int wire = apply(body, e->where, finish_with_value(&d, value, type), c.operands, type);
  if (is_condition)
    list_push(streams_arena(), body->conditions,
              known_wire{expression, e->names, c.operands, wire});
  return wire;
}

void check_token_functions() {
  for (const unchecked_function &function : unchecked_functions)
    check_function_effects(diagnostic_text("the node '%s'", function.node), function.decl,
                           VOID_TYPE_P(TREE_TYPE(TREE_TYPE(function.decl))));
}

/* ---- Functions of our own */

int apply_conversion(node_body *body, location_t where, int operand, tree from, tree to) {
  token_draft d;
  start_draft(&d, where, "a conversion", to);
  d.function->is_arithmetic = true;
  tree token = add_parameter(&d, "token", from, is_scalar_token(from));
  return apply(body, where,
               finish_with_value(&d, folded(convert(TYPE_MAIN_VARIANT(to), token)), to),
               network_wires(body->net, operand, -1), to);
}

int apply_negation(node_body *body, location_t where, int operand) {
  token_draft d;
  start_draft(&d, where, "!", boolean_type_node);
  d.function->is_arithmetic = d.function->is_negation = true;
  tree value = invert_truthvalue(add_parameter(&d, "token", boolean_type_node, true));
  return apply(body, where, finish_with_value(&d, value, boolean_type_node),
               network_wires(body->net, operand, -1), boolean_type_node);
}

int apply_assembly(node_body *body, location_t where, const vec<stream_piece> &pieces, tree type) {
  token_draft d;
  start_draft(&d, where, "an array", type);
  d.function->is_arithmetic = true;
  int_list operands = {};
  auto_vec<tree> items;
  for (const stream_piece &item : pieces) {
    list_push(streams_arena(), operands, item.wire);
    items.safe_push(add_parameter(&d, "item", item.type, is_scalar_token(item.type)));
  }
  tree array = address_of(add_parameter(&d, "result", type, false));
  tree statements = NULL_TREE;
  for (unsigned i = 0; i < pieces.length(); i++) {
    tree at = fold_build_pointer_plus_hwi(array, pieces[i].offset);
    append_to_statement_list(
        assignment(item_at(TYPE_MAIN_VARIANT(pieces[i].type), at, size_zero_node), items[i]),
        &statements);
  }
  return apply(body, where, finish_draft(&d, statements), operands, type);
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
  tree token = add_parameter(d, port->name, type, is_plain && is_scalar_token(type));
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
  if (const token_function *known = find_known(call->callee, void_type_node))
    return known;
  token_draft d;
  start_draft(&d, where, name_of(call->callee), void_type_node);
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
  return remember(call->callee, void_type_node, finish_draft(&d, statements));
}

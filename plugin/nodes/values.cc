/* Turns equations into operations: markers into their own, and all else into token functions. */

#include "plugin/gcc.h"

#include "plugin/nodes/body.h"

static const int64_t largest_count = INT64_C(1) << 40;

/* Looks through what leaves a value as it is. */
static tree bare(tree expression) {
  for (;;) {
    tree_code code = TREE_CODE(expression);
    if (!CONVERT_EXPR_P(expression) && code != NON_LVALUE_EXPR && code != SAVE_EXPR)
      return expression;
    tree inner = TREE_OPERAND(expression, 0);
    if (!same_type(TREE_TYPE(expression), TREE_TYPE(inner)))
      return expression;
    expression = inner;
  }
}

static bool is_truth(tree expression) {
  return TREE_CODE(TREE_TYPE(expression)) == BOOLEAN_TYPE || truth_value_p(TREE_CODE(expression));
}

/* Looks through conversions, `!` and comparisons with zero of a truth value. */
static tree bare_condition(tree condition, bool *negated) {
  for (;;) {
    tree_code code = TREE_CODE(condition);
    bool tests = (code == EQ_EXPR || code == NE_EXPR) && integer_zerop(TREE_OPERAND(condition, 1));
    if (!tests && code != TRUTH_NOT_EXPR && !CONVERT_EXPR_P(condition) && code != NON_LVALUE_EXPR)
      return condition;
    tree inner = unconverted(TREE_OPERAND(condition, 0));
    if (!is_truth(inner))
      return condition;
    *negated ^= code == EQ_EXPR || code == TRUTH_NOT_EXPR;
    condition = inner;
  }
}

/* GCC folds `!(a > b)` of integers to `a <= b`, so that is read as the negation that it is. */
static tree positive_comparison(tree condition, bool *negated) {
  tree_code code = TREE_CODE(condition);
  bool inverts = code == NE_EXPR || ((code == LE_EXPR || code == GE_EXPR) &&
                                     !FLOAT_TYPE_P(TREE_TYPE(TREE_OPERAND(condition, 0))));
  if (!inverts)
    return condition;
  *negated = !*negated;
  return build2_loc(EXPR_LOCATION(condition), invert_tree_comparison(code, /*honor_nans=*/false),
                    TREE_TYPE(condition), TREE_OPERAND(condition, 0), TREE_OPERAND(condition, 1));
}

int wire_of(node_body *body, const equation *in, tree expression, tree type) {
  const marker *source = marker_of(unconverted(expression));
  if (source && TREE_CODE(source->type) == ARRAY_TYPE && INTEGRAL_TYPE_P(type))
    return refuse_in(body, in->where, "a stream of arrays is used as a stream of numbers",
                     "pass it to a kernel, index it, or take it apart with sclk_ungroup");
  expression = bare(expression);
  if (TREE_CODE(type) == BOOLEAN_TYPE) {
    bool negated = false;
    expression = positive_comparison(bare_condition(expression, &negated), &negated);
    if (negated)
      return apply_negation(body, in->where, wire_of(body, in, expression, type));
  }
  place part;
  if (same_type(type, TREE_TYPE(expression))) {
    tree call = INDIRECT_REF_P(expression) ? unconverted(TREE_OPERAND(expression, 0)) : expression;
    if (marker_of(call) && same_type(marker_of(call)->type, type))
      return wire_of_marker(body, in, call);
    if (find_place(in->names, expression, &part) && sum_so_far(body, in, &part) < 0) {
      stream_piece whole = piece_holding(body, in->where, &part);
      if (same_type(whole.type, type))
        return whole.wire;
    }
  }
  return apply_expression(body, in, expression, type);
}

static int64_t count_in(node_body *body, const equation *in, tree call, int index, const char *what,
                        int least) {
  tree value = constant_value(in->names, CALL_EXPR_ARG(call, index));
  if (!value || tree_int_cst_sgn(value) < least)
    refuse_in(body, EXPR_LOCATION(call),
              diagnostic_text("%s must be an integer constant, %d or more", what, least),
              "write a number, an enum constant, or the counter of a loop");
  else if (compare_tree_int(value, largest_count) > 0)
    refuse_in(body, EXPR_LOCATION(call), diagnostic_text("%s is too large", what),
              "it may be 2^40");
  else
    return tree_to_shwi(value);
  return 1;
}

static int add_operator(node_body *body, const equation *in, tree call) {
  const marker *m = marker_of(call);
  operation op = operation_at(m->kind, EXPR_LOCATION(call));
  op.w = m->w;
  int streams = m->kind == OP_WHEN || m->kind == OP_MERGE ? call_expr_nargs(call)
                : m->kind == OP_DELAY                     ? 2
                                                          : 1;
  equation inner = *in;
  inner.is_operand = true;
  inner.where = EXPR_LOCATION(call);
  for (int i = 0; i < streams; i++) {
    tree argument = CALL_EXPR_ARG(call, i);
    int operand = wire_of(body, &inner, argument, TREE_TYPE(argument));
    list_push(streams_arena(), op.operands, operand);
  }
  if (m->kind == OP_BUFFER) {
    op.count =
        call_expr_nargs(call) > 1 ? count_in(body, in, call, 1, "a buffer's maximum", 0) : ENDLESS;
  } else if (m->kind == OP_DELAY) {
    op.count = count_in(body, in, call, 2, "a delay's length", 0);
    op.plain = !m->is_fby;
    if (op.count == 0)
      return op.operands.items[0];
  } else if (m->kind == OP_WINDOW || m->kind == OP_UNGROUP) {
    op.count = tree_to_shwi(CALL_EXPR_ARG(call, 1));
    op.hop = m->kind == OP_WINDOW ? count_in(body, in, call, 2, "a window's hop", 1) : 0;
    if (count_mul(op.hop, int_size_in_bytes(m->type) / op.count) > NETWORK_MAX_STATE_BYTES)
      refuse_in(body, EXPR_LOCATION(call), "this window's hop is too large",
                "it may skip 1 GiB; drop more with sclk_when");
  }
  return network_add_value(body->net, op, token_type_of(m->type));
}

int wire_of_marker(node_body *body, const equation *in, tree call) {
  if (marker_of(call)->ports)
    return refuse_in(body, EXPR_LOCATION(call), "this call has no value",
                     "write it as an equation of its own");
  /* Folding can repeat a marker within an equation, and it must stay one operation. */
  for (int i = body->markers.count; i-- > 0 && body->markers.items[i].names == in->names;)
    if (body->markers.items[i].expression == call)
      return body->markers.items[i].wire;
  int wire = add_operator(body, in, call);
  list_push(streams_arena(), body->markers, known_wire{call, in->names, {}, wire});
  return wire;
}

static void define(node_body *body, location_t where, int wire, int value) {
  operation same = operation_at(OP_SAME, where);
  same.operands = network_wires(body->net, value, -1);
  same.results = network_wires(body->net, wire, -1);
  network_add(body->net, &same);
}

/* ---- Calls */

/* An operation that a C function's frames need, with one operand. */
static int add_implied(node_body *body, location_t where, op_kind kind, int operand, int64_t count,
                       tree type) {
  operation op = operation_at(kind, where);
  op.operands = network_wires(body->net, operand, -1);
  op.count = op.hop = count;
  op.implied = true;
  return network_add_value(body->net, op, token_type_of(type));
}

/* An OP_WHEN or OP_MERGE on whether the branch that holds a call is taken. */
static int select_by_branch(node_body *body, const equation *call, op_kind kind, int_list operands,
                            tree type) {
  operation op = operation_at(kind, call->where);
  op.operands = operands;
  int taken = wire_of(body, call, call->taken, boolean_type_node);
  list_push(streams_arena(), op.operands, taken);
  return network_add_value(body->net, op, token_type_of(type));
}

static int wire_for_port(node_body *body, const equation *call, int index) {
  const port_list *ports = marker_of(call->value)->ports;
  const port_declaration *port = &ports->items[index];
  if (port->role == ROLE_OUTPUT)
    return network_add_wire(body->net, nullptr, call->where, token_type_of(operand_type(port)));
  tree argument = CALL_EXPR_ARG(call->value, index);
  int wire = wire_of(body, call, argument, TREE_TYPE(argument));
  if (call->taken && port->role == ROLE_INPUT)
    return select_by_branch(body, call, OP_WHEN, network_wires(body->net, wire, -1), port->type);
  if (!port->frame)
    return wire;
  wire = add_implied(body, call->where, OP_WINDOW, wire, port->frame, operand_type(port));
  int inputs = 0;
  list_each (other, *ports)
    inputs += other->role == ROLE_INPUT;
  return inputs > 1 ? add_implied(body, call->where, OP_BUFFER, wire, ENDLESS, operand_type(port))
                    : wire;
}

static void deliver_output(node_body *body, const equation *call, int index, int wire) {
  const port_declaration *port = &marker_of(call->value)->ports->items[index];
  tree target_type = TREE_TYPE(CALL_EXPR_ARG(call->value, index));
  if (port->frame)
    wire = add_implied(body, call->where, OP_UNGROUP, wire, port->frame, port->type);
  if (call->taken) {
    int zero = apply_expression(body, call, build_zero_cst(port->type), port->type);
    wire = select_by_branch(body, call, OP_MERGE, network_wires(body->net, wire, zero), port->type);
  }
  if (!same_type(port->type, target_type))
    wire = apply_conversion(body, call->where, wire, port->type, target_type);
  define(body, call->where, call->outputs[index], wire);
}

static void add_call(node_body *body, const equation *call, const vec<int> &wires) {
  const marker *m = marker_of(call->value);
  declared_node *node = m->kind == OP_IMPORT ? node_of(m->callee) : nullptr;
  if (node && node->compiled) {
    network_call(body->net, call->where, node->compiled->net, wires.address());
    return;
  }
  operation op = operation_at(m->kind, call->where);
  for (int i = 0; i < m->ports->count; i++) {
    int_list *side = m->ports->items[i].role == ROLE_OUTPUT ? &op.results : &op.operands;
    list_push(streams_arena(), *side, wires[i]);
  }
  if (node) {
    op.signature = node->signature;
    op.host = front_keep(node_info_address(call->where, node));
  } else {
    op.function = function_for_call(call->where, m);
  }
  network_add(body->net, &op);
}

static void read_call(node_body *body, const equation *call) {
  const port_list *ports = marker_of(call->value)->ports;
  auto_vec<int> wires;
  for (int i = 0; i < ports->count; i++) {
    if (const char *obstacle = token_obstacle(operand_type(&ports->items[i]))) {
      refuse_in(body, call->where, diagnostic_text("'%s' %s", ports->items[i].name, obstacle),
                nullptr);
      return;
    }
    wires.safe_push(wire_for_port(body, call, i));
  }
  add_call(body, call, wires);
  for (int i = 0; i < ports->count; i++)
    if (ports->items[i].role == ROLE_OUTPUT)
      deliver_output(body, call, i, wires[i]);
}

void read_equation(node_body *body, const equation *e) {
  if (!e->target.variable)
    read_call(body, e);
  else if (e->if_true)
    define(body, e->where, e->wire, apply_expression(body, e, NULL_TREE, e->target.type));
  else
    define(body, e->where, e->wire, wire_of(body, e, e->value, e->target.type));
}

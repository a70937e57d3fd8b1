/* Reports calls that are sure to fail: each as it is read, and then again with the shapes that its
   connectors are known to have. Both see only the source's own constants, at every -O level. */

#include "plugin/gcc.h"

#include "plugin/emit/emit.h"
#include "plugin/streams/kernel.h"
#include "plugin/streams/operand.h"
#include "plugin/streams/storage.h"

extern "C" {
#include "passes/streams/foresight.h"
}

struct shape_checker {
  ir_context *ir;
  known_shapes known;
  table addresses; /* of the connectors */
};

static shape_checker new_checker() {
  ir_context *ir = emit_new_context();
  return {ir, shapes_create(ir), table_create(ir_arena(ir))};
}

static ir_expr *unknown(ir_context *ir, ir_type type) {
  return ir_use(ir, ir_new_var(ir, "value", type));
}

static ir_expr *address_for(shape_checker *c, tree connector) {
  if (!table_get(&c->addresses, connector))
    table_put(&c->addresses, connector, unknown(c->ir, ir_pointer(c->ir)));
  return (ir_expr *)table_get(&c->addresses, connector);
}

/* Other connectors may change out of sight. */
static bool is_followed(tree part) {
  return VAR_P(part) && is_connector(part) && !is_global_var(part);
}

static ir_expr *connector_in(shape_checker *c, tree value) {
  ir_expr *address = nullptr;
  each_part(&value, [&](tree *part, int *) {
    if (is_followed(*part))
      address = address_for(c, *part);
  });
  return address ? address : unknown(c->ir, ir_pointer(c->ir));
}

static bool check_call(shape_checker *c, const stream_call *call, const tree *values) {
  ir_context *ir = c->ir;
  stream_step step = {};
  step.call = call;
  step.values = arena_array(ir_arena(ir), ir_expr *, call->value_count);
  for (int v = 0; v < call->value_count; v++) {
    if (POINTER_TYPE_P(TREE_TYPE(values[v])))
      step.values[v] = ir_integer(ir, ir_pointer(ir), 1); /* any that is not null */
    else
      step.values[v] = tree_fits_shwi_p(values[v]) ? ir_number(ir, tree_to_shwi(values[v]))
                                                   : unknown(ir, ir_index());
  }
  list_each (operand, call->operands)
    if (operand->is_connector)
      step.values[operand->base] = connector_in(c, values[operand->base]);
  if (call->kind == STREAM_KERNEL && !kernel_of_call(call)->element)
    step.obstacle = "its neighbours are not known";
  const requirement *fault = shapes_add_call(ir, &c->known, &step);
  if (fault)
    diagnose_error((location_t)call->location, fault->cause, fault->remedy);
  return !fault;
}

bool check_constant_shapes(const call_draft *draft) {
  shape_checker c = new_checker();
  bool fits = check_call(&c, draft->call, draft->values.address());
  ir_context_destroy(c.ir);
  return fits;
}

/* ---- Through connectors */

static const stream_call *call_in(tree part) {
  return TREE_CODE(part) == CALL_EXPR ? call_of_site(get_callee_fndecl(part)) : nullptr;
}

/* A label, or a call such as setjmp, can be reached with any shapes. */
static bool is_way_in(tree part) {
  return TREE_CODE(part) == LABEL_EXPR || TREE_CODE(part) == CASE_LABEL_EXPR ||
         (TREE_CODE(part) == CALL_EXPR && (call_expr_flags(part) & ECF_RETURNS_TWICE));
}

/* The call's use of the connector that its VALUE is the address of; STREAM_PLAIN if it is none. */
static stream_role role_of_connector(const stream_call *call, int value) {
  for (int i = 0; i < call->operands.count; i++)
    if (call->operands.items[i].is_connector && call->operands.items[i].base == value)
      return stream_operand_role(call, i);
  return STREAM_PLAIN;
}

static void forget_changes(shape_checker *c, tree code) {
  each_use(&code, [&](tree *part, int *descend) {
    if (is_way_in(*part))
      c->known = shapes_create(c->ir);
    else if (is_followed(*part))
      shapes_forget(&c->known, address_for(c, *part));
    else if (TREE_CODE(*part) == DECL_EXPR && VAR_P(DECL_EXPR_DECL(*part)))
      forget_changes(c, DECL_INITIAL(DECL_EXPR_DECL(*part)));
    const stream_call *call = call_in(*part);
    for (int v = 0; call && v < call->value_count; v++)
      if (role_of_connector(call, v) != STREAM_IN)
        forget_changes(c, CALL_EXPR_ARG(*part, v));
    *descend &= !call;
  });
}

static void follow(shape_checker *c, tree statement);

/* For a branch or a loop, whose PARTS may each run or not. */
static void follow_apart(shape_checker *c, tree statement, std::initializer_list<tree> parts) {
  forget_changes(c, statement);
  known_shapes before = c->known;
  for (tree part : parts) {
    c->known = shapes_copy(&before);
    follow(c, part);
  }
  c->known = before;
}

static void follow_call(shape_checker *c, tree statement) {
  const stream_call *call = call_in(statement);
  for (int v = 0; v < call->value_count; v++)
    if (role_of_connector(call, v) == STREAM_PLAIN)
      forget_changes(c, CALL_EXPR_ARG(statement, v));
  check_call(c, call, CALL_EXPR_ARGP(statement));
}

static void follow(shape_checker *c, tree statement) {
  switch (statement ? TREE_CODE(statement) : ERROR_MARK) {
  case STATEMENT_LIST:
    for (tree_stmt_iterator at = tsi_start(statement); !tsi_end_p(at); tsi_next(&at))
      follow(c, tsi_stmt(at));
    return;
  case BIND_EXPR:
    return follow(c, BIND_EXPR_BODY(statement));
  case TRY_FINALLY_EXPR:
    follow(c, TREE_OPERAND(statement, 0));
    return forget_changes(c, TREE_OPERAND(statement, 1));
  case COND_EXPR:
    return follow_apart(c, statement, {COND_EXPR_THEN(statement), COND_EXPR_ELSE(statement)});
  case FOR_STMT:
    return follow_apart(c, statement, {FOR_BODY(statement)});
  case WHILE_STMT:
    return follow_apart(c, statement, {WHILE_BODY(statement)});
  case DO_STMT:
    return follow_apart(c, statement, {DO_BODY(statement)});
  case SWITCH_STMT:
    return follow_apart(c, statement, {SWITCH_STMT_BODY(statement)});
  default:
    if (statement && TREE_CODE(statement) == DECL_EXPR && is_followed(DECL_EXPR_DECL(statement)))
      shapes_declare(&c->known, address_for(c, DECL_EXPR_DECL(statement)));
    else if (statement && call_in(statement))
      follow_call(c, statement);
    else
      forget_changes(c, statement);
  }
}

/* A nested function may write a connector without naming it at the call. */
static bool shares_connectors(tree function) {
  bool shares = decl_function_context(function);
  each_part(&DECL_SAVED_TREE(function), [&](tree *part, int *) {
    for (tree decl = TREE_CODE(*part) == BIND_EXPR ? BIND_EXPR_VARS(*part) : NULL_TREE; decl;
         decl = DECL_CHAIN(decl))
      shares |= TREE_CODE(decl) == FUNCTION_DECL && DECL_INITIAL(decl);
  });
  return shares;
}

void check_connector_shapes(tree function) {
  if (!any_sites() || shares_connectors(function))
    return;
  shape_checker c = new_checker();
  follow(&c, DECL_SAVED_TREE(function));
  ir_context_destroy(c.ir);
}

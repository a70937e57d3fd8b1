/* Copies a C expression of a node into a token function, with a parameter for each stream in it. */

#include "plugin/gcc.h"

#include "plugin/nodes/draft.h"
#include "plugin/streams/kernel.h"

struct unchecked_function {
  const char *node;
  tree decl;
};

static vec<unchecked_function> unchecked_functions;

struct token_copier : tree_copier {
  node_body *body;
  const equation *in;
  const equation *whole; /* of which `in` may be a branch */
  token_draft *d;
  int_list operands = {};
  auto_vec<tree> tokens{}; /* for each operand */
  bool takes_address = false;
  bool uses_counter = false;
  int inlined = 0;
};

static tree copy_of_cases(token_copier *c, const equation *e, tree type);

static tree token_of(token_copier *c, int wire, tree type) {
  for (int i = 0; i < c->operands.count; i++)
    if (c->operands.items[i] == wire)
      return unshare_expr(c->tokens[i]);
  const char *name = c->body->net->wires.items[wire].name;
  list_push(streams_arena(), c->operands, wire);
  c->d->function->is_arithmetic &= TREE_CODE(type) != ARRAY_TYPE;
  c->tokens.safe_push(
      draft_add_parameter(c->d, name ? name : "token", type, is_scalar_token(type)));
  return unshare_expr(c->tokens.last());
}

static tree token_in(token_copier *c, const place *part) {
  int partial = sum_so_far(c->body, c->whole, part);
  if (partial >= 0)
    return token_of(c, partial, part->type);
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
  return NULL_TREE;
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
  return fold_convert(TREE_TYPE(address), address_of(copy_part(c, object)));
}

/* The copy of what needs more than copying its operands, or null. */
static tree copy_specially(tree_copier *copier, tree part) {
  auto *c = static_cast<token_copier *>(copier);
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
  /* The arm that a loop's counter rules out may name a stream that does not exist. */
  if (tree truth = code == COND_EXPR && !VOID_TYPE_P(TREE_TYPE(part))
                       ? constant_value(c->in->names, COND_EXPR_COND(part))
                       : NULL_TREE) {
    c->uses_counter = true;
    tree arm = TREE_OPERAND(part, integer_zerop(truth) ? 2 : 1);
    return copy_part(c, arm);
  }
  if (code == ADDR_EXPR)
    return copy_of_address(c, part);
  if ((code == ARRAY_REF || code == INDIRECT_REF) && find_place(c->in->names, part, &found))
    return token_in(c, &found);
  if (code == MODIFY_EXPR || is_step(code))
    check_assignment(c, part);
  return NULL_TREE;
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
  draft_start(&d, e->where, label_for(expression), type);
  d.function->is_arithmetic = true;
  token_copier c = {{d.decl, copy_specially, nullptr}, body, e, e, &d};
  tree value = expression ? copy_afresh(&c, expression) : copy_of_cases(&c, e, type);
  if (body->failed)
    return NETWORK_INSTANTS;
  if (c.operands.count == 0)
    if (const token_function *known = find_known_function(value, type))
      return apply_function(body, e->where, known, c.operands, type);
  bool is_condition =
      TREE_CODE(type) == BOOLEAN_TYPE && expression && c.operands.count > 0 && !c.uses_counter;
  if (const known_wire *known = is_condition ? same_condition(&c, expression) : nullptr)
    return known->wire;

  d.function->holds_address = c.takes_address && POINTER_TYPE_P(type);
  if (c.operands.count == 0)
    remember_function(unshare_expr(value), type, d.function);
  unchecked_functions.safe_push({body->net->name, d.decl});
  int wire =
      apply_function(body, e->where, draft_finish_with_value(&d, value, type), c.operands, type);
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

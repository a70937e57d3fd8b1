/* Turns an expression of a block into an equation's value: a copy in which constants are worked out
   and a stand-in takes the place of each part of a variable that is used. */

#include "plugin/gcc.h"

#include "plugin/graphs/block.h"

struct equation_copier : tree_copier {
  block_reader *reader;
  flow_equation equation;
  location_t where;
};

static tree add_use(equation_copier *c, const block_place *used, flow_use use) {
  const flow_unit *unit = c->reader->unit;
  use.place = flow_for_reading(unit, used->place);
  use.location = c->where;
  tree stand_in = build_decl(c->where, VAR_DECL, get_identifier(flow_name(unit, use.place)),
                             kept_type(used->type));
  use.stand_in = front_keep(stand_in);
  list_push(streams_arena(), c->equation.uses, use);
  return stand_in;
}

/* ---- Addresses */

/* An array lends all its items, and the address of one item only that. */
static block_place loan_through(block_reader *r, tree pointer, block_place reach) {
  pointer = tree_strip_nop_conversions(pointer);
  block_place item;
  bool is_item = !DECL_P(pointer) &&
                 find_pointed_block_place(r, pointer, TREE_TYPE(TREE_TYPE(pointer)), &item);
  return is_item ? item : reach;
}

static tree copy_of_reach(equation_copier *c, tree pointer, bool is_lent) {
  block_place reach;
  int64_t offset;
  if (!find_reach(c->reader, pointer, &reach, &offset))
    return NULL_TREE;
  flow_use use = {};
  flow_role role = flow_role_at(c->reader->unit, reach.place);
  if (is_lent && flow_is_written(role) && role != FLOW_INOUT) {
    block_place loan = loan_through(c->reader, pointer, reach);
    use.loan = loan.place;
    use.loan_type = kept_type(loan.type);
  }
  tree start = address_of(add_use(c, &reach, use));
  tree type = kept_type(TREE_TYPE(pointer));
  return build2(POINTER_PLUS_EXPR, type, build1(NOP_EXPR, type, start), size_int(offset));
}

/* An object whose address is taken must not be replaced by its value. */
static tree copy_of_object(equation_copier *c, tree object) {
  block_place found;
  if (find_block_place(c->reader, object, &found))
    return add_use(c, &found, {});
  if (DECL_P(object) && c->reader->names.get(object))
    refuse_in_block(c->reader, c->where, diagnostic_text("'%s' has no address", name_of(object)),
                    "copy it to a local");
  if (DECL_P(object) && (!VAR_P(object) || is_global_var(object) || c->reader->names.get(object)))
    return object;
  if (!handled_component_p(object))
    return copy_part(c, object);
  tree fresh = copy_node(object);
  TREE_OPERAND(fresh, 0) = copy_of_object(c, TREE_OPERAND(object, 0));
  if (TREE_CODE(object) == ARRAY_REF)
    TREE_OPERAND(fresh, 1) = copy_part(c, TREE_OPERAND(object, 1));
  return fresh;
}

/* ---- Calls */

static tree copy_of_neighbour(equation_copier *c, tree call) {
  const flow_unit *unit = c->reader->unit;
  int variable = unit->parameters.items[tree_to_shwi(CALL_EXPR_ARG(call, 0))].variable;
  block_place stream = {flow_whole(unit, variable), (tree)unit->variables.items[variable].type};
  flow_use use = {};
  use.has_neighbours = true;
  tree fresh = copy_operands(c, call);
  CALL_EXPR_ARG(fresh, 0) = add_use(c, &stream, use);
  return fresh;
}

static bool may_write_through(tree type) {
  return POINTER_TYPE_P(type) && !TYPE_READONLY(strip_array_types(TREE_TYPE(type)));
}

static tree copy_of_call(equation_copier *c, tree call) {
  tree callee = get_callee_fndecl(call);
  if (is_call_of(call, "sclk_at"))
    return copy_of_neighbour(c, call);
  if (callee && unit_of(callee))
    refuse_in_block(c->reader, c->where,
                    diagnostic_text("'%s' is called inside an expression", name_of(callee)),
                    "write the call as an equation of its own");
  c->equation.uses_position |= is_call_of(call, "sclk_index") || is_call_of(call, "sclk_random");
  if (!CALL_EXPR_FN(call) || (call_expr_flags(call) & (ECF_CONST | ECF_PURE)))
    return NULL_TREE;
  tree fresh = copy_node(call);
  CALL_EXPR_FN(fresh) = copy_part(c, CALL_EXPR_FN(call));
  tree wanted = TYPE_ARG_TYPES(TREE_TYPE(TREE_TYPE(CALL_EXPR_FN(call))));
  for (int i = 0; i < call_expr_nargs(call); i++, wanted = wanted ? TREE_CHAIN(wanted) : wanted) {
    tree argument = CALL_EXPR_ARG(call, i);
    tree lent = wanted && may_write_through(TREE_VALUE(wanted)) ? copy_of_reach(c, argument, true)
                                                                : NULL_TREE;
    CALL_EXPR_ARG(fresh, i) = lent ? lent : copy_part(c, argument);
  }
  return fresh;
}

void mention_neighbours(block_reader *r, tree code) {
  each_part(&code, [&](tree *part, int *) {
    bool is_constant = is_call_of(*part, "sclk_at");
    for (int i = 1; is_constant && i < call_expr_nargs(*part); i++)
      is_constant = block_constant(r, CALL_EXPR_ARG(*part, i));
    if (is_constant)
      add_block_equation(r, FLOW_MENTION, nullptr, *part);
  });
}

/* ---- All else */

static tree copy_of_choice(equation_copier *c, tree choice) {
  tree truth = block_constant(c->reader, COND_EXPR_COND(choice));
  if (!truth || VOID_TYPE_P(TREE_TYPE(choice)))
    return NULL_TREE;
  mention_neighbours(c->reader, TREE_OPERAND(choice, integer_zerop(truth) ? 1 : 2));
  return copy_part(c, TREE_OPERAND(choice, integer_zerop(truth) ? 2 : 1));
}

static tree refuse_counter(equation_copier *c, tree counter) {
  refuse_in_block(c->reader, c->where,
                  diagnostic_text("the counter '%s' has no value here", name_of(counter)),
                  "use it inside its loop");
  return build_zero_cst(TREE_TYPE(counter));
}

static void check_assignment(equation_copier *c, tree expression) {
  tree target = base_of(TREE_OPERAND(expression, 0));
  while (INDIRECT_REF_P(target) || TREE_CODE(target) == POINTER_PLUS_EXPR)
    target = unconverted(TREE_OPERAND(target, 0));
  if (DECL_P(target) && c->reader->names.get(target))
    refuse_in_block(c->reader, c->where,
                    diagnostic_text("'%s' is changed inside an expression", name_of(target)),
                    "give it an equation of its own");
}

static tree copy_of_part(equation_copier *c, tree part) {
  block_reader *r = c->reader;
  tree_code code = TREE_CODE(part);
  block_place found;
  if (tree constant = block_constant(r, part)) {
    mention_neighbours(r, part);
    return constant;
  }
  if (find_block_place(r, part, &found))
    return add_use(c, &found, {});
  if (tree address = TREE_TYPE(part) ? copy_of_reach(c, part, false) : NULL_TREE)
    return address;
  if (DECL_P(part) && r->names.get(part))
    return refuse_counter(c, part);
  if (code == ADDR_EXPR)
    return fold_convert(TREE_TYPE(part), address_of(copy_of_object(c, TREE_OPERAND(part, 0))));
  if (code == MODIFY_EXPR || is_step(code))
    check_assignment(c, part);
  if (code == RETURN_EXPR)
    refuse_in_block(r, c->where, "a block cannot return", "put the rest under 'if'");
  return code == CALL_EXPR   ? copy_of_call(c, part)
         : code == COND_EXPR ? copy_of_choice(c, part)
                             : NULL_TREE;
}

static tree copy_specially(tree_copier *copier, tree part) {
  auto *c = static_cast<equation_copier *>(copier);
  c->where = location_or(part, c->where);
  return copy_of_part(c, part);
}

/* ---- Equations */

/* Returns FLOW_OPERATION_KINDS for what is not an operation. */
static flow_operation operation_of(tree part) {
  switch (TREE_CODE(part)) {
  case PLUS_EXPR:
  case MINUS_EXPR:
    return FLOW_ADDITIONS;
  case MULT_EXPR:
    return FLOW_MULTIPLICATIONS;
  case RDIV_EXPR:
  case TRUNC_DIV_EXPR:
  case TRUNC_MOD_EXPR:
    return FLOW_DIVISIONS;
  case CALL_EXPR:
    return is_call_of(part, "sclk_at") || is_call_of(part, "sclk_index") ? FLOW_OPERATION_KINDS
                                                                         : FLOW_CALLS;
  case NEGATE_EXPR:
  case ABS_EXPR:
  case BIT_NOT_EXPR:
  case COND_EXPR:
    return FLOW_OTHER_OPERATIONS;
  case POINTER_PLUS_EXPR:
    return FLOW_OPERATION_KINDS;
  default:
    if (COMPARISON_CLASS_P(part))
      return FLOW_COMPARISONS;
    return BINARY_CLASS_P(part) || truth_value_p(TREE_CODE(part)) ? FLOW_OTHER_OPERATIONS
                                                                  : FLOW_OPERATION_KINDS;
  }
}

static void count_operations(tree value, int *counts) {
  each_part(&value, [&](tree *part, int *descend) {
    if (operation_of(*part) != FLOW_OPERATION_KINDS)
      counts[operation_of(*part)]++;
    *descend &= !INDIRECT_REF_P(*part);
  });
}

flow_equation *add_block_equation(block_reader *r, flow_equation_kind kind,
                                  const block_place *target, tree value) {
  if (!flow_has_room(r->unit, 1, r->where))
    return nullptr;
  equation_copier c = {{r->function, copy_specially, nullptr}, r, {}, r->where};
  value = copy_afresh(&c, value);
  if (target && !AGGREGATE_TYPE_P(target->type))
    value = fold_convert(kept_type(target->type), value);
  c.equation.kind = kind;
  c.equation.target = target ? target->place : flow_place{};
  c.equation.value = front_keep(value);
  c.equation.branch = r->branch;
  c.equation.region = r->region;
  c.equation.location = c.equation.site = r->where;
  count_operations(value, c.equation.operations);
  list_push(streams_arena(), r->unit->equations, c.equation);
  return &list_last(r->unit->equations);
}

/* Roles of variables, facts about expressions, and the shape of the loop tree. */
#include "passes/nest/facts.h"

#include "passes/ir/build.h"

int nest_depth(const nest_loop *loop) {
  return loop ? loop->depth : 0;
}

nest_loop *nest_ancestor(nest_loop *loop, int depth) {
  while (nest_depth(loop) > depth)
    loop = loop->parent;
  return loop;
}

int nest_common_depth(nest_loop *a, nest_loop *b) {
  int depth = nest_depth(a) < nest_depth(b) ? nest_depth(a) : nest_depth(b);
  while (nest_ancestor(a, depth) != nest_ancestor(b, depth))
    depth--;
  return depth;
}

void nest_set_role(loop_nest *nest, ir_var *var, var_role role) {
  table_put(&nest->roles, var, arena_copy(nest->job->memory, &role, sizeof role));
}

var_role nest_role(const loop_nest *nest, const ir_expr *e) {
  const var_role *role = e->var ? table_get(&nest->roles, e->var) : NULL;
  return role ? *role : (var_role){0};
}

static void include(loop_nest *nest, expr_facts *facts, const ir_expr *part) {
  expr_facts inner = nest_facts(nest, part);
  facts->newest = inner.newest > facts->newest ? inner.newest : facts->newest;
  facts->depth = inner.depth > facts->depth ? inner.depth : facts->depth;
  facts->data |= inner.data;
}

expr_facts nest_facts(loop_nest *nest, const ir_expr *e) {
  const expr_facts *known = table_get(&nest->facts, e);
  if (known)
    return *known;
  var_role role = nest_role(nest, e);
  expr_facts facts = {
      .newest = e->var && table_get(&nest->roles, e->var) ? e->var->id : -1,
      .depth = nest_depth(role.counter_of),
      .data = role.result_of || e->op == IR_LOAD || e->op == IR_CALL,
  };
  for (int i = 0; i < e->operand_count; i++)
    include(nest, &facts, e->operands[i]);
  if (e->guard)
    include(nest, &facts, e->guard);
  table_put(&nest->facts, e, arena_copy(nest->job->memory, &facts, sizeof facts));
  return facts;
}

bool nest_is_fixed(loop_nest *nest, const ir_expr *e) {
  expr_facts facts = nest_facts(nest, e);
  return facts.newest < 0 && !facts.data;
}

void nest_split_term(loop_nest *nest, const poly_term *term, poly_term *fixed, poly_term *varying) {
  *fixed = (poly_term){.coefficient = term->coefficient};
  *varying = (poly_term){.coefficient = 1};
  for (int i = 0; i < term->degree; i++) {
    poly_term *side = nest_is_fixed(nest, term->atoms[i]) ? fixed : varying;
    side->atoms[side->degree++] = term->atoms[i];
  }
}

static bool is_tame_atom(loop_nest *nest, ir_expr *atom) {
  ir_expr **operands = atom->operands;
  switch (atom->op) {
  case IR_VARIABLE:
    return !nest_facts(nest, atom).data;
  case IR_CONVERT:
    return nest_role(nest, operands[0]).carried;
  case IR_MIN:
  case IR_MAX:
    return nest_is_tame(nest, operands[0]) && nest_is_tame(nest, operands[1]);
  case IR_SELECT:
    return nest_is_tame(nest, operands[1]) && nest_is_tame(nest, operands[2]);
  case IR_DIV:
  case IR_REM:
  case IR_FLOOR_DIV:
    return nest_is_tame(nest, operands[0]) && nest_is_fixed(nest, operands[1]);
  default:
    return false;
  }
}

bool nest_is_tame(loop_nest *nest, ir_expr *index) {
  poly p = poly_of(nest->ir, index);
  list_each (term, p.terms) {
    poly_term fixed;
    poly_term varying;
    nest_split_term(nest, term, &fixed, &varying);
    if (varying.degree > 1 || (varying.degree == 1 && !is_tame_atom(nest, varying.atoms[0])))
      return false;
  }
  return true;
}

ir_expr *nest_loaded_from(const loop_nest *nest, const ir_expr *e) {
  nest_item *load = nest_role(nest, e).result_of;
  if (load)
    return load->address;
  return e->op == IR_LOAD ? e->operands[0] : NULL;
}

ir_var *nest_object_of(const loop_nest *nest, ir_expr *address) {
  ir_expr *base = poly_base(poly_of(nest->ir, address));
  return base && base->var && base->var->is_object ? base->var : NULL;
}

const char *nest_name_of(const loop_nest *nest, ir_expr *address) {
  ir_expr *base = poly_base(poly_of(nest->ir, address));
  if (base && base->op == IR_SELECT)
    return nest_name_of(nest, base->operands[1]);
  if (base && nest_loaded_from(nest, base))
    return nest_name_of(nest, nest_loaded_from(nest, base));
  return base && base->var ? base->var->name : "memory";
}

static void add_conjuncts(const loop_nest *nest, ir_expr *guard, ir_expr_list *parts) {
  list_each (part, *parts)
    if (*part == guard)
      return;
  if (guard->op == IR_AND) {
    add_conjuncts(nest, guard->operands[0], parts);
    add_conjuncts(nest, guard->operands[1], parts);
  } else if (guard->op == IR_NOT && guard->operands[0]->op == IR_OR) {
    add_conjuncts(nest, ir_not(nest->ir, guard->operands[0]->operands[0]), parts);
    add_conjuncts(nest, ir_not(nest->ir, guard->operands[0]->operands[1]), parts);
  } else if (!ir_is_constant(guard, 1)) {
    list_push(nest->job->memory, *parts, guard);
  }
}

ir_expr_list nest_conjuncts(const loop_nest *nest, ir_expr *guard) {
  ir_expr_list parts = {0};
  if (guard)
    add_conjuncts(nest, guard, &parts);
  return parts;
}

bool nest_implies(const loop_nest *nest, ir_expr *strong, ir_expr *weak) {
  if (!weak || weak == strong)
    return true;
  ir_expr_list parts = nest_conjuncts(nest, strong);
  int before = parts.count;
  add_conjuncts(nest, weak, &parts);
  return parts.count == before;
}

ir_expr *nest_either(const loop_nest *nest, ir_expr *a, ir_expr *b) {
  ir_expr *shared = NULL;
  ir_expr *own[] = {ir_truth(nest->ir, true), ir_truth(nest->ir, true)};
  for (int side = 0; side < 2; side++) {
    ir_expr_list parts = nest_conjuncts(nest, side == 0 ? a : b);
    list_each (part, parts) {
      if (!nest_implies(nest, side == 0 ? b : a, *part))
        own[side] = ir_and(nest->ir, own[side], *part);
      else if (side == 0)
        shared = ir_and(nest->ir, shared, *part);
    }
  }
  ir_expr *guard = ir_and(nest->ir, shared, ir_or(nest->ir, own[0], own[1]));
  return ir_is_constant(guard, 1) ? NULL : guard;
}

bool nest_are_complementary(const loop_nest *nest, ir_expr *a, ir_expr *b) {
  return nest_implies(nest, a, nest_either(nest, a, b));
}

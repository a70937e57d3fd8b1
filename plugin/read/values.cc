/* Frames, and the variables that stand for SSA names. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

frame frame_create(reader *shared, function *source, frame *caller, const ir_builder *at) {
  frame f = {};
  f.shared = shared;
  f.ir = shared->ir;
  f.source = source;
  f.caller = caller;
  f.at = *at;
  f.names = table_create(shared->memory);
  f.locals = table_create(shared->memory);
  f.scopes = table_create(shared->memory);
  return f;
}

/* The lexical block is dropped, since the code moves to another function. */
void locate(frame *f, location_t where) {
  if (LOCATION_LOCUS(where) > BUILTINS_LOCATION)
    f->at.location = set_block(where, NULL_TREE);
}

value new_variables(frame *f, const char *name, tree type) {
  check_type(f, type);
  ir_type part = part_type(f->ir, type);
  value variables = {ir_use(f->ir, ir_new_var(f->ir, name, part)), nullptr};
  if (is_pair(type))
    variables.imaginary = ir_use(f->ir, ir_new_var(f->ir, name, part));
  return variables;
}

/* GIMPLE lets some types that differ stand for each other, such as two of one machine mode. */
static void assign_part(frame *f, ir_expr *variable, ir_expr *from) {
  bool opaque = variable->type.kind == IR_OPAQUE;
  if (opaque && !ir_same_type(variable->type, from->type))
    from = ir_bitcast(f->ir, variable->type, from);
  ir_put_assign(&f->at, variable->var, ir_convert(f->ir, variable->type, from));
}

void assign(frame *f, value variables, value from) {
  if (refused(f))
    return;
  assign_part(f, variables.real, from.real);
  if (variables.imaginary)
    assign_part(f, variables.imaginary, from.imaginary);
}

value hold(frame *f, const char *name, value from) {
  value held = {ir_put_let(&f->at, name, from.real), nullptr};
  if (from.imaginary)
    held.imaginary = ir_put_let(&f->at, name, from.imaginary);
  return held;
}

static value remember(frame *f, tree name, value v) {
  table_put(&f->names, name, arena_copy(f->shared->memory, &v, sizeof v));
  return v;
}

value variables_of(frame *f, tree name) {
  if (value *known = (value *)table_get(&f->names, name))
    return *known;
  if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))
    refuse(f, "a variable is live across 'setjmp' or a computed 'goto'",
           "move the loops into a function of their own");
  return remember(f, name, new_variables(f, name_of(f->shared->memory, name), TREE_TYPE(name)));
}

static value undefined_value(frame *f, tree type) {
  ir_expr *part = ir_undefined(f->ir, part_type(f->ir, type));
  return {part, is_pair(type) ? part : nullptr};
}

static value name_value(frame *f, tree name) {
  if (value *known = (value *)table_get(&f->names, name))
    return *known;
  if (SSA_NAME_IS_DEFAULT_DEF(name) && ssa_undefined_value_p(name, /*partial=*/false))
    return undefined_value(f, TREE_TYPE(name));
  if (graph_holds(&f->graph, gimple_bb(SSA_NAME_DEF_STMT(name))))
    return variables_of(f, name);
  if (f->shared->region && !f->caller)
    return remember(f, name, region_input(f, name));
  refuse(f, "a nested function uses the variables of the function round it",
         "pass them as arguments");
  return undefined_value(f, TREE_TYPE(name));
}

value operand(frame *f, tree t) {
  check_type(f, TREE_TYPE(t));
  if (TREE_CODE(t) == SSA_NAME)
    return name_value(f, t);
  if (TREE_CODE(t) == ADDR_EXPR)
    return {address_of(f, TREE_OPERAND(t, 0)), nullptr};
  if (COMPARISON_CLASS_P(t))
    return {comparison(f, TREE_CODE(t), TREE_OPERAND(t, 0), TREE_OPERAND(t, 1)), nullptr};
  if (!CONSTANT_CLASS_P(t)) {
    refuse_operation(f, TREE_CODE(t));
    return undefined_value(f, TREE_TYPE(t));
  }
  value constant = constant_value(f->ir, t);
  return constant.real->op == IR_CALL ? hold(f, "constant", constant) : constant;
}

ir_expr *whole_operand(frame *f, tree t) {
  value v = operand(f, t);
  return v.imaginary ? pair_join(f, TREE_TYPE(t), v) : v.real;
}

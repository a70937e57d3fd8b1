/* Types, constants, variables and guards, and the choice of what evaluates an expression. */

#include "plugin/emit/emitter.h"

static tree lane_type(ir_type type) {
  switch (type.kind) {
  case IR_VOID:
    return void_type_node;
  case IR_FLOAT:
    return type.bits == 32 ? float_type_node : double_type_node;
  case IR_OPAQUE:
    return TYPE_MAIN_VARIANT((tree)type.host);
  default:
    return build_nonstandard_integer_type(type.bits,
                                          type.kind == IR_UNSIGNED || type.kind == IR_POINTER);
  }
}

tree emit_type(ir_type type) {
  if (type.lanes > 1) {
    tree vector =
        build_vector_type(lane_type(type), MAX(type.lanes, SHORTEST_VECTOR_BITS / type.bits));
    return type.kind == IR_BOOL ? truth_type_for(vector) : vector;
  }
  if (type.kind == IR_BOOL)
    return boolean_type_node;
  return type.kind == IR_POINTER ? ptr_type_node : lane_type(type);
}

static tree new_storage(const ir_var *var) {
  tree storage =
      new_local(build_array_type_nelts(unsigned_char_type_node, var->storage_bytes), nullptr);
  /* Aligning the frame costs time, so it is only done for what could hold a wide vector. */
  bool wide = var->storage_bytes * BITS_PER_UNIT >= STORAGE_ALIGNMENT_BITS;
  SET_DECL_ALIGN(storage, wide ? STORAGE_ALIGNMENT_BITS : SHORTEST_VECTOR_BITS);
  DECL_USER_ALIGN(storage) = 1;
  TREE_ADDRESSABLE(storage) = 1;
  return storage;
}

tree variable_of(emitter *out, ir_var *var) {
  tree decl = (tree)table_get(&out->variables, var);
  if (!decl) {
    decl = var->storage_bytes > 0 ? new_storage(var) : new_local(emit_type(var->type), var->name);
    table_put(&out->variables, var, decl);
  }
  return decl;
}

static tree real_constant(tree type, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  long low = (long)(bits & UINT32_MAX);
  long high = (long)(bits >> 32);
  long words[] = {FLOAT_WORDS_BIG_ENDIAN ? high : low, FLOAT_WORDS_BIG_ENDIAN ? low : high};
  REAL_VALUE_TYPE real;
  real_from_target(&real, words, TYPE_MODE(double_type_node));
  return build_real(type, real_value_truncate(TYPE_MODE(type), real));
}

static tree constant(const ir_expr *e) {
  tree type = emit_type(e->type);
  if (e->type.kind == IR_BOOL)
    return constant_boolean_node(e->integer != 0, type);
  if (e->type.kind != IR_FLOAT)
    return integer_of(type, e->integer);
  if (e->type.lanes == 1)
    return real_constant(type, e->real);
  return build_vector_from_val(type, real_constant(TREE_TYPE(type), e->real));
}

static tree any_value(emitter *out, ir_type type) {
  if (type.kind == IR_VOID)
    return void_node;
  tree zero = zero_of(emit_type(type));
  return is_gimple_val(zero) ? zero : put_single(out, zero);
}

static tree evaluate_bitcast(emitter *out, ir_expr *e) {
  tree value = value_of(out, e->operands[0]);
  return put_view(out, emit_type(e->type), value);
}

static tree evaluate_overflow_test(emitter *out, ir_expr *e) {
  tree a = value_of(out, e->operands[0]);
  tree b = value_of(out, e->operands[1]);
  tree type = TREE_TYPE(a);
  gcall *call = gimple_build_call_internal(IFN_MUL_OVERFLOW, 2, a, b);
  tree pair = put_call(out, call, build_complex_type(type));
  tree flag = put_single(out, build1(IMAGPART_EXPR, type, pair));
  return put_comparison(out, NE_EXPR, flag, zero_of(type));
}

static tree evaluate_unguarded(emitter *out, ir_expr *e) {
  switch (e->op) {
  case IR_CONSTANT:
    return constant(e);
  case IR_UNDEFINED:
    return any_value(out, e->type);
  case IR_VARIABLE:
    if (e->var->storage_bytes > 0)
      return build_fold_addr_expr(variable_of(out, e->var));
    return variable_of(out, e->var);
  case IR_CONVERT:
    return put_conversion(out, value_of(out, e->operands[0]), e->operands[0]->type, e->type);
  case IR_BITCAST:
    return evaluate_bitcast(out, e);
  case IR_MUL_OVERFLOWS:
    return evaluate_overflow_test(out, e);
  case IR_LOAD:
    return put_load(out, e, NULL_TREE);
  case IR_CALL:
    return evaluate_call(out, e);
  case IR_FUNCTION_ADDRESS:
    return function_address(out, e->callee);
  case IR_CPU_HAS:
    return put_cpu_has(out, (const ir_isa *)e->symbol, /*may_call=*/e->integer == 0);
  case IR_ANY_LANE:
    return put_any_lane(out, value_of(out, e->operands[0]), e->operands[0]->type);
  case IR_SPLAT:
  case IR_VECTOR:
  case IR_EXTRACT:
  case IR_SHUFFLE:
    return evaluate_lanes(out, e);
  default:
    return evaluate_arithmetic(out, e);
  }
}

/* The operands are evaluated whatever the guard says, and so can be shared with what follows. */
static tree evaluate_behind_branch(emitter *out, ir_expr *e) {
  tree guard = value_of(out, e->guard);
  for (int i = 0; i < e->operand_count; i++)
    value_of(out, e->operands[i]);
  tree result = void_node;
  if (e->type.kind != IR_VOID) {
    result = new_local(emit_type(e->type), nullptr);
    put_assignment(out, result, zero_of(TREE_TYPE(result)));
  }
  tree done = new_label(out);
  int mark = out->learned.count;
  put_jump_unless(out, guard, done);
  tree value = evaluate_unguarded(out, e);
  if (e->type.kind != IR_VOID)
    put_assignment(out, result, value);
  put_label(out, done);
  forget_since(out, mark);
  return result;
}

tree evaluate(emitter *out, ir_expr *e) {
  if (!e->guard || (e->op == IR_LOAD && e->access.always_readable && !flag_sanitize))
    return evaluate_unguarded(out, e);
  if (e->guard->type.lanes == 1)
    return evaluate_behind_branch(out, e);
  gcc_assert(e->op == IR_LOAD);
  return put_load(out, e, value_of(out, e->guard));
}

/* Arithmetic, comparisons and selects, on scalars and vectors alike. The loop language wraps, and
   evaluates what the user's code might have skipped, so GCC must assume nothing about overflow:
   such operations are done in unsigned types. */

#include "plugin/emit/emitter.h"

static tree as_unsigned(emitter *out, tree value) {
  tree type = TREE_TYPE(value);
  return put_cast(out, POINTER_TYPE_P(type) ? pointer_sized_int_node : unsigned_type_for(type),
                  value);
}

/* Pointers are compared and combined as numbers, since they may point into different objects. */
static tree as_number(emitter *out, tree value) {
  return POINTER_TYPE_P(TREE_TYPE(value)) ? as_unsigned(out, value) : value;
}

static tree put_binary(emitter *out, tree_code code, tree a, tree b) {
  return put_operation(out, code, TREE_TYPE(a), a, b);
}

static tree put_wrapping(emitter *out, tree_code code, tree a, tree b) {
  if (FLOAT_TYPE_P(TREE_TYPE(a)))
    return put_binary(out, code, a, b);
  a = as_unsigned(out, a);
  return put_binary(out, code, a, b ? put_cast(out, TREE_TYPE(a), b) : b);
}

static tree put_extreme(emitter *out, bool least, tree a, tree b) {
  tree type = TREE_TYPE(a);
  tree_code code = least ? MIN_EXPR : MAX_EXPR;
  /* On floats, GCC's own codes leave NaNs and signed zeros open. */
  if (!FLOAT_TYPE_P(type) && (!VECTOR_TYPE_P(type) || target_supports_op_p(type, code)))
    return put_binary(out, code, a, b);
  return put_select(out, put_comparison(out, least ? LT_EXPR : GT_EXPR, a, b), a, b);
}

static tree put_absolute(emitter *out, const ir_expr *operand, tree a) {
  tree type = TREE_TYPE(a);
  /* GCC would narrow this to the absolute value of the unsigned vector taken as signed. */
  if (operand->op == IR_CONVERT && operand->operands[0]->type.kind == IR_UNSIGNED &&
      operand->operands[0]->type.bits < operand->type.bits)
    return a;
  if (FLOAT_TYPE_P(type))
    return put_operation(out, ABS_EXPR, type, a);
  return TYPE_UNSIGNED(type) ? a : put_operation(out, ABSU_EXPR, unsigned_type_for(type), a);
}

/* A negative number is complemented before and after, which rounds it down and cannot overflow. */
static tree put_floor_division(emitter *out, const ir_expr *e, tree a, tree b) {
  const ir_expr *divisor = e->operands[1];
  int exponent = divisor->op == IR_CONSTANT ? exact_log2(divisor->integer) : -1;
  if (exponent >= 0)
    return put_binary(out, RSHIFT_EXPR, a, integer_of(integer_type_node, exponent));
  if (e->type.kind != IR_SIGNED)
    return put_binary(out, TRUNC_DIV_EXPR, a, b);
  tree sign = put_binary(out, RSHIFT_EXPR, a, integer_of(integer_type_node, e->type.bits - 1));
  tree quotient = put_wrapping(out, TRUNC_DIV_EXPR, put_binary(out, BIT_XOR_EXPR, a, sign), b);
  return put_wrapping(out, BIT_XOR_EXPR, quotient, sign);
}

/* The count is brought into range. One that is the same in all lanes stays a scalar. */
static tree shift_count(emitter *out, ir_expr *count, int bits) {
  if (count->op == IR_CONSTANT)
    return integer_of(integer_type_node, (int64_t)((uint64_t)count->integer % bits));
  tree value = as_unsigned(out, value_of(out, count->op == IR_SPLAT ? count->operands[0] : count));
  if (!VECTOR_TYPE_P(TREE_TYPE(value)))
    value = put_cast(out, unsigned_type_node, value);
  if (pow2p_hwi(bits))
    return put_binary(out, BIT_AND_EXPR, value, integer_of(TREE_TYPE(value), bits - 1));
  return put_binary(out, MIN_EXPR, value, integer_of(TREE_TYPE(value), bits - 1));
}

static tree evaluate_shift(emitter *out, ir_expr *e) {
  tree a = as_number(out, value_of(out, e->operands[0]));
  tree count = shift_count(out, e->operands[1], e->type.bits);
  if (e->op == IR_SHL)
    return put_binary(out, LSHIFT_EXPR, as_unsigned(out, a), count);
  return put_binary(out, RSHIFT_EXPR, a, count);
}

static tree put_not(emitter *out, tree a) {
  return put_operation(out, BIT_NOT_EXPR, TREE_TYPE(a), a);
}

static tree put_mask_comparison(emitter *out, ir_op op, tree a, tree b) {
  switch (op) {
  case IR_EQ:
    return put_not(out, put_binary(out, BIT_XOR_EXPR, a, b));
  case IR_NE:
    return put_binary(out, BIT_XOR_EXPR, a, b);
  default:
    return put_binary(out, op == IR_LT ? BIT_AND_EXPR : BIT_IOR_EXPR, put_not(out, a), b);
  }
}

static tree evaluate_comparison(emitter *out, const ir_expr *e, tree a, tree b) {
  if (VECTOR_BOOLEAN_TYPE_P(TREE_TYPE(a)))
    return put_mask_comparison(out, e->op, a, b);
  static const tree_code codes[] = {EQ_EXPR, NE_EXPR, LT_EXPR, LE_EXPR};
  return put_comparison(out, codes[e->op - IR_EQ], a, b);
}

static tree evaluate_select(emitter *out, ir_expr *e) {
  tree condition = value_of(out, e->operands[0]);
  tree if_true = put_cast(out, emit_type(e->type), value_of(out, e->operands[1]));
  tree if_false = put_cast(out, emit_type(e->type), value_of(out, e->operands[2]));
  if (e->type.kind != IR_BOOL || e->operands[0]->type.lanes != e->type.lanes)
    return put_select(out, condition, if_true, if_false);
  tree taken = put_binary(out, BIT_AND_EXPR, condition, if_true);
  tree not_taken = put_binary(out, BIT_AND_EXPR, put_not(out, condition), if_false);
  return put_binary(out, BIT_IOR_EXPR, taken, not_taken);
}

static tree evaluate_on_numbers(emitter *out, const ir_expr *e, tree a, tree b) {
  switch (e->op) {
  case IR_NEG:
    return put_wrapping(out, NEGATE_EXPR, a, NULL_TREE);
  case IR_ABS:
    return put_absolute(out, e->operands[0], a);
  case IR_NOT:
    return put_not(out, a);
  case IR_ADD:
    return put_wrapping(out, PLUS_EXPR, a, b);
  case IR_SUB:
    return put_wrapping(out, MINUS_EXPR, a, b);
  case IR_MUL:
    return put_wrapping(out, MULT_EXPR, a, b);
  case IR_DIV:
    return put_binary(out, e->type.kind == IR_FLOAT ? RDIV_EXPR : TRUNC_DIV_EXPR, a, b);
  case IR_REM:
    return put_binary(out, TRUNC_MOD_EXPR, a, b);
  case IR_FLOOR_DIV:
    return put_floor_division(out, e, a, b);
  case IR_MIN:
  case IR_MAX:
    return put_extreme(out, e->op == IR_MIN, a, b);
  case IR_AND:
    return put_binary(out, BIT_AND_EXPR, a, put_cast(out, TREE_TYPE(a), b));
  case IR_OR:
    return put_binary(out, BIT_IOR_EXPR, a, put_cast(out, TREE_TYPE(a), b));
  case IR_XOR:
    return put_binary(out, BIT_XOR_EXPR, a, put_cast(out, TREE_TYPE(a), b));
  default:
    return evaluate_comparison(out, e, a, b);
  }
}

static tree evaluate_in_any_type(emitter *out, ir_expr *e) {
  if (e->op == IR_SELECT)
    return evaluate_select(out, e);
  if (e->op == IR_SHL || e->op == IR_SHR)
    return evaluate_shift(out, e);
  tree a = value_of(out, e->operands[0]);
  tree b = e->operand_count > 1 ? value_of(out, e->operands[1]) : NULL_TREE;
  if (e->op == IR_ADD && POINTER_TYPE_P(TREE_TYPE(a)))
    return put_operation(out, POINTER_PLUS_EXPR, ptr_type_node, a, put_cast(out, sizetype, b));
  a = as_number(out, a);
  return evaluate_on_numbers(out, e, a, b ? as_number(out, b) : b);
}

tree evaluate_arithmetic(emitter *out, ir_expr *e) {
  tree result = evaluate_in_any_type(out, e);
  /* The distance between pointers keeps its sign where an index is wider than they are. */
  if (e->op == IR_SUB && e->operands[1]->type.kind == IR_POINTER)
    result = put_cast(out, signed_type_for(TREE_TYPE(result)), result);
  return put_cast(out, emit_type(e->type), result);
}

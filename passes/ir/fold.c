/* Simplifications that are exact for every value. */
#include "passes/ir/build.h"
#include "passes/ir/context.h"

static bool is_exact(ir_type type) {
  return ir_is_integer(type) || type.kind == IR_BOOL || type.kind == IR_POINTER;
}

static bool is_number(const ir_expr *e) {
  return e->op == IR_CONSTANT && is_exact(e->type);
}

static bool is_less(ir_type type, int64_t a, int64_t b) {
  return type.kind == IR_SIGNED ? a < b : (uint64_t)a < (uint64_t)b;
}

static bool divide(const ir_expr *e, int64_t a, int64_t b, int64_t *result) {
  if (b <= 0 || (a < 0 && e->type.kind != IR_SIGNED))
    return false;
  if (e->op == IR_REM)
    *result = a % b;
  else
    *result = a / b - (e->op == IR_FLOOR_DIV && a % b < 0);
  return true;
}

static bool shift(const ir_expr *e, int64_t a, int64_t count, int64_t *result) {
  if (count < 0 || count >= e->type.bits)
    return false;
  if (e->op == IR_SHL)
    *result = (int64_t)((uint64_t)a << count);
  else
    *result = e->type.kind == IR_SIGNED ? a >> count : (int64_t)((uint64_t)a >> count);
  return true;
}

static bool compute(const ir_expr *e, int64_t a, int64_t b, int64_t *result) {
  ir_type type = e->operands[0]->type;
  int64_t product;
  switch (e->op) {
  case IR_ADD:
    *result = (int64_t)((uint64_t)a + (uint64_t)b);
    return true;
  case IR_SUB:
    *result = (int64_t)((uint64_t)a - (uint64_t)b);
    return true;
  case IR_MUL:
    *result = (int64_t)((uint64_t)a * (uint64_t)b);
    return true;
  case IR_MIN:
    *result = is_less(type, a, b) ? a : b;
    return true;
  case IR_MAX:
    *result = is_less(type, a, b) ? b : a;
    return true;
  case IR_AND:
    *result = a & b;
    return true;
  case IR_OR:
    *result = a | b;
    return true;
  case IR_XOR:
    *result = a ^ b;
    return true;
  case IR_EQ:
    *result = a == b;
    return true;
  case IR_NE:
    *result = a != b;
    return true;
  case IR_LT:
    *result = is_less(type, a, b);
    return true;
  case IR_LE:
    *result = !is_less(type, b, a);
    return true;
  case IR_MUL_OVERFLOWS:
    *result = __builtin_mul_overflow(a, b, &product);
    return true;
  case IR_DIV:
  case IR_REM:
  case IR_FLOOR_DIV:
    return divide(e, a, b, result);
  case IR_SHL:
  case IR_SHR:
    return shift(e, a, b, result);
  default:
    return false;
  }
}

static bool are_opposite(const ir_expr *a, const ir_expr *b) {
  return (a->op == IR_NOT && a->operands[0] == b) || (b->op == IR_NOT && b->operands[0] == a);
}

static ir_expr *fold_same_operands(ir_context *ir, const ir_expr *e) {
  switch (e->op) {
  case IR_MIN:
  case IR_MAX:
  case IR_AND:
  case IR_OR:
    return e->operands[0];
  case IR_SUB:
  case IR_XOR:
  case IR_NE:
  case IR_LT:
    return ir_integer(ir, e->type, 0);
  case IR_EQ:
  case IR_LE:
    return ir_integer(ir, e->type, 1);
  default:
    return NULL;
  }
}

static ir_expr *fold_right_constant(ir_context *ir, const ir_expr *e) {
  ir_expr *a = e->operands[0];
  ir_expr *b = e->operands[1];
  bool zero = b->integer == 0;
  bool all_ones = b == ir_integer(ir, b->type, -1);
  switch (e->op) {
  case IR_ADD:
  case IR_SUB:
  case IR_SHL:
  case IR_SHR:
    return zero && ir_same_type(a->type, e->type) ? a : NULL;
  case IR_XOR:
    return zero ? a : all_ones ? ir_not(ir, a) : NULL;
  case IR_MUL:
    return zero ? b : b->integer == 1 ? a : NULL;
  case IR_DIV:
  case IR_FLOOR_DIV:
    return b->integer == 1 ? a : NULL;
  case IR_REM:
    return b->integer == 1 ? ir_integer(ir, e->type, 0) : NULL;
  case IR_AND:
    return zero ? b : all_ones ? a : NULL;
  case IR_OR:
    return zero ? a : all_ones ? b : NULL;
  default:
    return NULL;
  }
}

/* A truth value that went through an integer and is tested again. */
static ir_expr *fold_retest(ir_context *ir, const ir_expr *e) {
  ir_expr *a = e->operands[0];
  if ((e->op != IR_EQ && e->op != IR_NE) || !ir_is_constant(e->operands[1], 0))
    return NULL;
  ir_expr *truth = a->op == IR_CONVERT ? a->operands[0] : a;
  if (!ir_same_type(truth->type, e->type))
    return NULL;
  return e->op == IR_NE ? truth : ir_not(ir, truth);
}

/* A vector's true lanes are no ones to compute with, so truth values only meet in logic. */
static ir_expr *fold_to_logic(ir_context *ir, const ir_expr *e) {
  ir_expr *a = e->operands[0];
  ir_expr *b = e->operands[1];
  switch (e->op) {
  case IR_EQ:
    return ir_not(ir, ir_binary(ir, IR_XOR, a, b));
  case IR_NE:
  case IR_ADD:
  case IR_SUB:
    return ir_binary(ir, IR_XOR, a, b);
  case IR_LT:
    return ir_and(ir, ir_not(ir, a), b);
  case IR_LE:
    return ir_or(ir, ir_not(ir, a), b);
  case IR_MIN:
  case IR_MUL:
    return ir_and(ir, a, b);
  case IR_MAX:
    return ir_or(ir, a, b);
  default:
    return NULL;
  }
}

static bool commutes(ir_op op) {
  return op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR ||
         op == IR_MIN || op == IR_MAX || op == IR_EQ || op == IR_NE;
}

/* The same operation with its constant on the right, or with no guard that it does not need. */
static ir_expr *fold_form(ir_context *ir, const ir_expr *e) {
  ir_expr *a = e->operands[0];
  ir_expr *b = e->operands[1];
  ir_expr model = *e;
  ir_expr *swapped[] = {b, a};
  if (is_number(a) && !is_number(b) && commutes(e->op) && ir_same_type(a->type, b->type))
    model.operands = swapped;
  else if (e->guard && is_number(b) && b->integer > 0)
    model.guard = NULL;
  else
    return NULL;
  return ir_make(ir, &model);
}

static ir_expr *fold_binary(ir_context *ir, const ir_expr *e) {
  ir_expr *a = e->operands[0];
  ir_expr *b = e->operands[1];
  int64_t result;
  if (!is_exact(a->type))
    return NULL;
  if (is_number(a) && is_number(b) && compute(e, a->integer, b->integer, &result))
    return ir_integer(ir, e->type, result);
  if (a == b)
    return fold_same_operands(ir, e);
  if ((e->op == IR_AND || e->op == IR_OR) && are_opposite(a, b))
    return ir_integer(ir, e->type, e->op == IR_AND ? 0 : -1);
  ir_expr *folded = a->type.kind == IR_BOOL ? fold_to_logic(ir, e) : NULL;
  if (!folded && is_number(b))
    folded = fold_right_constant(ir, e);
  if (!folded)
    folded = fold_retest(ir, e);
  return folded ? folded : fold_form(ir, e);
}

static ir_expr *fold_unary(ir_context *ir, const ir_expr *e) {
  ir_expr *a = e->operands[0];
  if (e->op == IR_NOT && a->op == IR_NOT)
    return a->operands[0];
  if (!is_number(a))
    return NULL;
  if (e->op == IR_NOT)
    return ir_integer(ir, e->type, ~a->integer);
  bool negate = e->op == IR_NEG || is_less(a->type, a->integer, 0);
  return negate ? ir_integer(ir, e->type, (int64_t)(0 - (uint64_t)a->integer)) : a;
}

static ir_expr *fold_convert(ir_context *ir, const ir_expr *e) {
  ir_expr *a = e->operands[0];
  if (ir_same_type(a->type, e->type))
    return a;
  if (e->op == IR_BITCAST || !is_exact(e->type))
    return NULL;
  if (is_number(a))
    return ir_integer(ir, e->type, e->type.kind == IR_BOOL ? a->integer != 0 : a->integer);
  bool round_trip = a->op == IR_CONVERT && is_exact(a->type) && a->type.kind != IR_BOOL &&
                    a->type.bits >= e->type.bits && ir_same_type(a->operands[0]->type, e->type);
  return round_trip ? a->operands[0] : NULL;
}

static ir_expr *fold_truth_select(ir_context *ir, ir_expr *condition, ir_expr *yes, ir_expr *no) {
  if (is_number(yes))
    return yes->integer ? ir_or(ir, condition, no) : ir_and(ir, ir_not(ir, condition), no);
  if (is_number(no))
    return no->integer ? ir_or(ir, ir_not(ir, condition), yes) : ir_and(ir, condition, yes);
  return NULL;
}

static ir_expr *fold_select(ir_context *ir, const ir_expr *e) {
  ir_expr *condition = e->operands[0];
  ir_expr *yes = e->operands[1];
  ir_expr *no = e->operands[2];
  if (is_number(condition))
    return condition->integer ? yes : no;
  if (yes == no || no->op == IR_UNDEFINED)
    return yes;
  if (yes->op == IR_UNDEFINED)
    return no;
  if (condition->op == IR_NOT)
    return ir_select(ir, condition->operands[0], no, yes);
  if (yes->op == IR_SELECT && yes->operands[0] == condition)
    return ir_select(ir, condition, yes->operands[1], no);
  if (no->op == IR_SELECT && no->operands[0] == condition)
    return ir_select(ir, condition, yes, no->operands[2]);
  return ir_same_type(e->type, condition->type) ? fold_truth_select(ir, condition, yes, no) : NULL;
}

static ir_expr *fold_splat(ir_context *ir, const ir_expr *e) {
  if (e->operands[0]->op != IR_CONSTANT)
    return NULL;
  ir_expr model = *e->operands[0];
  model.type = e->type;
  return ir_intern(ir, &model);
}

ir_expr *ir_fold(ir_context *ir, const ir_expr *e) {
  if (e->guard && ir_is_constant(e->guard, 0))
    return ir_undefined(ir, e->type);
  if (e->op >= IR_ADD && e->op <= IR_MUL_OVERFLOWS)
    return fold_binary(ir, e);
  switch (e->op) {
  case IR_NEG:
  case IR_ABS:
  case IR_NOT:
    return fold_unary(ir, e);
  case IR_CONVERT:
  case IR_BITCAST:
    return fold_convert(ir, e);
  case IR_SELECT:
    return fold_select(ir, e);
  case IR_SPLAT:
    return fold_splat(ir, e);
  default:
    return NULL;
  }
}

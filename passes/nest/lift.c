/* Sums and products are right modulo a power of two whatever wraps. So only widening, comparing
   and dividing need their operand's true value, and only there is anything assumed. */
#include "passes/nest/lift.h"

#include "passes/ir/build.h"
#include "passes/nest/facts.h"

/* Shared parts are lifted at each use, since their assumptions depend on the guard. Past this
   many steps the rest stays as it is. */
enum {
  MAX_STEPS = 2000,
  MAX_SHIFT = 40,
  MAX_PHASE_BITS = 12
};

lifter lifter_create(loop_nest *nest, const nest_item *place) {
  return (lifter){.nest = nest, .place = place, .guard = place->guard};
}

interval lift_range_of(ir_type type) {
  return type.kind == IR_UNSIGNED && type.bits == 64 ? (interval){0, INT64_MAX}
                                                     : interval_of_type(type);
}

static bool is_proved(const lifter *lift, const ir_expr *index, interval range) {
  return interval_within(interval_of(&lift->nest->intervals, index), range);
}

void lift_assume(lifter *lift, ir_expr *index, interval range) {
  if (is_proved(lift, index, range))
    return;
  nest_item *item = arena_new(lift->nest->job->memory, nest_item);
  *item = (nest_item){.kind = ITEM_ASSUME,
                      .location = lift->place->location,
                      .parent = lift->place->parent,
                      .guard = lift->guard,
                      .value = index,
                      .range = range};
  list_push(lift->nest->job->memory, lift->assumptions, item);
}

void lift_keep(const lifter *lift, nest_items *items) {
  list_each (assumption, lift->assumptions)
    list_push(lift->nest->job->memory, *items, *assumption);
}

static ir_expr *as_atom(const lifter *lift, ir_expr *e) {
  return e->type.kind == IR_POINTER ? e : ir_convert(lift->nest->ir, ir_index(), e);
}

static ir_expr *combine(const lifter *lift, ir_op op, ir_expr *a, ir_expr *b) {
  return a && b ? poly_canonical(lift->nest->ir, ir_binary(lift->nest->ir, op, a, b)) : NULL;
}

/* What both arms share goes outside, so that the base and the strides stay in sight. */
static ir_expr *select_of(ir_context *ir, ir_expr *condition, ir_expr *if_true, ir_expr *if_false) {
  poly yes = poly_of(ir, if_true);
  poly no = poly_of(ir, if_false);
  poly shared = {0};
  list_each (a, yes.terms)
    list_each (b, no.terms)
      if (a->coefficient == b->coefficient && poly_same_atoms(a, b))
        shared = poly_add(ir, shared, poly_of_term(ir, *a), 1);
  yes = poly_add(ir, yes, shared, -1);
  no = poly_add(ir, no, shared, -1);
  if (yes.too_large || no.too_large)
    return ir_select(ir, condition, if_true, if_false);
  int64_t factor = greatest_common_divisor(poly_content(yes), poly_content(no));
  factor = factor > 0 ? factor : 1;
  ir_expr *choice = ir_select(ir, condition, poly_expr(ir, poly_divide(ir, yes, factor)),
                              poly_expr(ir, poly_divide(ir, no, factor)));
  poly sum = poly_add(ir, shared, poly_of(ir, choice), factor);
  return sum.too_large ? ir_select(ir, condition, if_true, if_false) : poly_expr(ir, sum);
}

static ir_expr *lift_select(lifter *lift, ir_expr *e, ir_expr *(*lift_arm)(lifter *, ir_expr *)) {
  ir_context *ir = lift->nest->ir;
  ir_expr *condition = lift_condition(lift, e->operands[0]);
  ir_expr *outer = lift->guard;
  lift->guard = ir_and(ir, outer, condition);
  ir_expr *yes = lift_arm(lift, e->operands[1]);
  lift->guard = ir_and(ir, outer, ir_not(ir, condition));
  ir_expr *no = lift_arm(lift, e->operands[2]);
  lift->guard = outer;
  return yes && no ? select_of(ir, condition, yes, no) : NULL;
}

static ir_expr *pointer_difference(lifter *lift, ir_expr *left, ir_expr *right) {
  ir_context *ir = lift->nest->ir;
  poly a = poly_of(ir, lift_modular(lift, left));
  poly b = poly_of(ir, lift_modular(lift, right));
  ir_expr *a_base = poly_base(a);
  ir_expr *b_base = poly_base(b);
  poly offsets = poly_add(ir, poly_add(ir, a, poly_of(ir, a_base), -1),
                          poly_add(ir, b, poly_of(ir, b_base), -1), -1);
  if (offsets.too_large)
    return NULL;
  return combine(lift, IR_ADD, poly_expr(ir, offsets), ir_sub(ir, a_base, b_base));
}

static ir_expr *divide(lifter *lift, ir_op op, ir_expr *dividend, ir_expr *divisor) {
  ir_context *ir = lift->nest->ir;
  if (!dividend || !divisor || !nest_is_fixed(lift->nest, divisor))
    return NULL;
  if (divisor->op == IR_CONSTANT) {
    poly p = poly_of(ir, dividend);
    if (divisor->integer <= 0)
      return NULL;
    if (poly_content(p) % divisor->integer == 0 && nest_is_tame(lift->nest, dividend))
      return poly_expr(ir, op == IR_REM ? (poly){0} : poly_divide(ir, p, divisor->integer));
    return ir_binary(ir, op, dividend, divisor);
  }
  /* The bound on the divisor lets the quotient be computed anywhere, with no guard. */
  lift_assume(lift, divisor, (interval){1, INT64_MAX});
  return ir_binary(ir, op, dividend, ir_max(ir, divisor, ir_number(ir, 1)));
}

/* The constant operand of a shift or a mask as a power of two, or null. */
static ir_expr *power_of_two(const lifter *lift, const ir_expr *e) {
  const ir_expr *operand = e->operands[1];
  for (int bits = 0; bits <= MAX_SHIFT && bits < e->type.bits; bits++)
    if (ir_is_constant(operand, e->op == IR_AND ? (INT64_C(1) << bits) - 1 : bits))
      return ir_number(lift->nest->ir, INT64_C(1) << bits);
  return NULL;
}

static ir_expr *lift_mask(lifter *lift, ir_expr *e) {
  ir_context *ir = lift->nest->ir;
  ir_expr *modulus = power_of_two(lift, e);
  if (!modulus || nest_facts(lift->nest, e).data)
    return NULL;
  ir_expr *value = lift_modular(lift, e->operands[0]);
  ir_expr *quotient = ir_binary(ir, IR_FLOOR_DIV, value, modulus);
  if (!nest_is_tame(lift->nest, value))
    return NULL;
  return combine(lift, IR_SUB, value, ir_mul(ir, quotient, modulus));
}

/* The top bits of an unsigned number, such as an oscillator's phase, which is meant to wrap. */
static bool is_phase(const ir_expr *e) {
  return e->op == IR_SHR && e->type.kind == IR_UNSIGNED && e->type.bits >= 32 &&
         e->operands[1]->op == IR_CONSTANT &&
         e->operands[1]->integer >= e->type.bits - MAX_PHASE_BITS;
}

/* Operations that need true values and give one. Null for any other. */
static ir_expr *lift_ordered(lifter *lift, ir_expr *e) {
  if (e->op == IR_AND)
    return lift_mask(lift, e);
  bool extreme = e->op == IR_MIN || e->op == IR_MAX;
  bool divides = e->op == IR_DIV || e->op == IR_REM || e->op == IR_FLOOR_DIV;
  if (!ir_is_integer(e->type) || !(extreme || divides || e->op == IR_SHR) || is_phase(e))
    return NULL;
  ir_expr *a = lift_exact(lift, e->operands[0]);
  if (e->op == IR_SHR)
    return divide(lift, IR_FLOOR_DIV, a, power_of_two(lift, e));
  ir_expr *b = lift_exact(lift, e->operands[1]);
  if (extreme)
    return combine(lift, e->op, a, b);
  if (b && b->op == IR_MAX && ir_is_constant(b->operands[1], 1))
    return a && nest_is_fixed(lift->nest, b) ? ir_binary(lift->nest->ir, e->op, a, b) : NULL;
  return divide(lift, e->op, a, b);
}

static ir_expr *lift_conversion(lifter *lift, ir_expr *e) {
  ir_context *ir = lift->nest->ir;
  ir_expr *from = e->operands[0];
  if (from->type.kind == IR_BOOL && !nest_facts(lift->nest, from).data)
    return ir_select(ir, lift_condition(lift, from), ir_number(ir, 1), ir_number(ir, 0));
  if (!ir_is_integer(from->type) || !ir_is_integer(e->type))
    return NULL;
  return from->type.bits >= e->type.bits ? lift_modular(lift, from) : lift_exact(lift, from);
}

static int64_t sign_extended(ir_context *ir, const ir_expr *constant) {
  return ir_integer(ir, ir_signed(constant->type.bits), constant->integer)->integer;
}

static ir_expr *lift_operation(lifter *lift, ir_expr *e) {
  ir_context *ir = lift->nest->ir;
  ir_expr **operands = e->operands;
  switch (e->op) {
  case IR_CONSTANT:
    return e->type.kind == IR_POINTER ? e : ir_number(ir, sign_extended(ir, e));
  case IR_CONVERT:
    return lift_conversion(lift, e);
  case IR_NEG:
  case IR_NOT:
    return combine(lift, IR_SUB, ir_number(ir, e->op == IR_NEG ? 0 : -1),
                   lift_modular(lift, operands[0]));
  case IR_SHL:
    return combine(lift, IR_MUL, lift_modular(lift, operands[0]), power_of_two(lift, e));
  case IR_SELECT:
    return lift_select(lift, e, lift_modular);
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
    if (operands[1]->type.kind == IR_POINTER)
      return pointer_difference(lift, operands[0], operands[1]);
    ir_expr *left = lift_modular(lift, operands[0]);
    return combine(lift, e->op, left, lift_modular(lift, operands[1]));
  default:
    return lift_ordered(lift, e);
  }
}

ir_expr *lift_modular(lifter *lift, ir_expr *e) {
  int assumed = lift->assumptions.count;
  bool simple = e->type.bits <= 64 && lift->steps++ < MAX_STEPS;
  ir_expr *lifted = simple ? lift_operation(lift, e) : NULL;
  if (lifted)
    return lifted;
  lift->assumptions.count = assumed;
  return as_atom(lift, e);
}

/* Where the source itself rules out wrap-around. */
static ir_expr *lift_promised(lifter *lift, ir_expr *e) {
  if (e->op == IR_SELECT)
    return lift_select(lift, e, lift_exact);
  if (e->op == IR_CONVERT && ir_is_integer(e->operands[0]->type)) {
    ir_type from = e->operands[0]->type;
    bool widens = from.bits < e->type.bits && (e->type.kind == IR_SIGNED || from.kind != IR_SIGNED);
    return widens || e->no_wrap ? lift_exact(lift, e->operands[0]) : NULL;
  }
  if (!e->no_wrap || e->operand_count != 2 || e->operands[1]->type.kind == IR_POINTER)
    return NULL;
  ir_expr *left = lift_exact(lift, e->operands[0]);
  return combine(lift, e->op, left, lift_exact(lift, e->operands[1]));
}

static bool is_worth_assuming(const lifter *lift, const ir_expr *e, ir_expr *modular) {
  /* A fixed value that was cut down is as good a parameter as the one that it came from. */
  bool cut = e->op == IR_CONVERT && e->operands[0]->type.bits > e->type.bits;
  bool narrow = e->type.bits < 32 && !lift->in_exit_test;
  return nest_is_tame(lift->nest, modular) && !narrow && !(cut && nest_is_fixed(lift->nest, e));
}

ir_expr *lift_exact(lifter *lift, ir_expr *e) {
  if (!ir_is_integer(e->type) || e->type.bits > 64)
    return NULL;
  bool wide_unsigned = e->type.kind == IR_UNSIGNED && e->type.bits == 64;
  if (e->op == IR_CONSTANT)
    return wide_unsigned && e->integer < 0 ? NULL : ir_number(lift->nest->ir, e->integer);
  int assumed = lift->assumptions.count;
  ir_expr *value = lift->steps++ < MAX_STEPS ? lift_promised(lift, e) : NULL;
  if (value)
    return value;
  lift->assumptions.count = assumed;
  interval range = lift_range_of(e->type);
  value = lift_modular(lift, e);
  if (is_proved(lift, value, range) || is_worth_assuming(lift, e, value)) {
    lift_assume(lift, value, range);
    return value;
  }
  lift->assumptions.count = assumed;
  return wide_unsigned ? NULL : as_atom(lift, e);
}

ir_expr *lift_difference(lifter *lift, const ir_expr *comparison) {
  ir_expr *left = comparison->operands[0];
  ir_expr *right = comparison->operands[1];
  if (left->type.kind == IR_POINTER)
    return pointer_difference(lift, right, left);
  left = lift_exact(lift, left);
  return combine(lift, IR_SUB, lift_exact(lift, right), left);
}

/* GCC writes `0 <= x && x <= 9` as `(unsigned)x <= 9`, which wraps on purpose. */
static ir_expr *lift_range_test(lifter *lift, const ir_expr *test) {
  ir_context *ir = lift->nest->ir;
  bool limit_first = test->operands[0]->op == IR_CONSTANT;
  ir_expr *limit = test->operands[limit_first ? 0 : 1];
  ir_expr *tested = test->operands[limit_first ? 1 : 0];
  if (limit->type.kind != IR_UNSIGNED || limit->op != IR_CONSTANT || sign_extended(ir, limit) < 0)
    return NULL;
  ir_expr *value = lift_modular(lift, tested);
  if (!nest_is_tame(lift->nest, value) || limit->type.bits < 32)
    return NULL;
  /* A value below zero must wrap to above the limit, and no further. */
  interval range = interval_of_type(limit->type);
  if (!interval_is_everything(range))
    lift_assume(lift, value, (interval){limit->integer + 1 - range.high, range.high});
  ir_expr *bound = ir_number(ir, limit->integer);
  ir_expr *negative = ir_lt(ir, value, ir_number(ir, 0));
  if (limit_first)
    return ir_or(ir, negative, ir_binary(ir, test->op, bound, value));
  return ir_and(ir, ir_not(ir, negative), ir_binary(ir, test->op, value, bound));
}

static ir_expr *lift_comparison(lifter *lift, ir_expr *test) {
  ir_context *ir = lift->nest->ir;
  if (test->operands[0]->type.kind == IR_POINTER) {
    ir_expr *difference = lift_difference(lift, test);
    bool one_object = difference && nest_is_tame(lift->nest, difference);
    return one_object ? ir_binary(ir, test->op, ir_number(ir, 0), difference) : NULL;
  }
  ir_expr *in_range = test->op == IR_LT || test->op == IR_LE ? lift_range_test(lift, test) : NULL;
  if (in_range)
    return in_range;
  ir_expr *left = lift_exact(lift, test->operands[0]);
  ir_expr *right = lift_exact(lift, test->operands[1]);
  return left && right ? ir_binary(ir, test->op, left, right) : NULL;
}

ir_expr *lift_condition(lifter *lift, ir_expr *condition) {
  ir_context *ir = lift->nest->ir;
  ir_op op = condition->op;
  if (lift->steps++ >= MAX_STEPS || nest_is_fixed(lift->nest, condition))
    return condition;
  if (op == IR_NOT)
    return ir_not(ir, lift_condition(lift, condition->operands[0]));
  if (op == IR_AND || op == IR_OR) {
    ir_expr *first = lift_condition(lift, condition->operands[0]);
    return ir_binary(ir, op, first, lift_condition(lift, condition->operands[1]));
  }
  if (op < IR_EQ || op > IR_LE || nest_facts(lift->nest, condition).data)
    return condition;
  int assumed = lift->assumptions.count;
  ir_expr *lifted = lift_comparison(lift, condition);
  if (!lifted)
    lift->assumptions.count = assumed;
  return lifted ? lifted : condition;
}

/* Trip counts from exit tests. */
#include "passes/nest/trips.h"

#include "passes/ir/build.h"
#include "passes/nest/facts.h"

static ir_expr *refuse_test(executor *run, const ir_expr *test) {
  if (nest_facts(run->nest, test).data)
    job_refuse(run->nest->job, run->location, "the loop's exit depends on data that it reads",
               "compute the number of iterations before the loop, or mark only the loops inside");
  else
    job_refuse(
        run->nest->job, run->location,
        "the loop's test does not compare an evenly stepping counter with a bound",
        "count with a local integer or pointer, in equal steps, towards a bound that stays put");
  return NULL;
}

/* The test as `margin >= 0`, or as `margin != 0` if `*until_zero`. */
static ir_expr *test_margin(lifter *lift, ir_expr *test, bool *until_zero) {
  ir_context *ir = lift->nest->ir;
  bool negated = test->op == IR_NOT;
  if (negated)
    test = test->operands[0];
  if (test->op < IR_EQ || test->op > IR_LE || test->op == (negated ? IR_NE : IR_EQ))
    return NULL;
  ir_expr *difference = lift_difference(lift, test);
  *until_zero = test->op == IR_EQ || test->op == IR_NE;
  if (!difference || *until_zero)
    return difference;
  ir_expr *margin = ir_offset(ir, difference, test->op == IR_LT ? -1 : 0);
  return negated ? ir_sub(ir, ir_number(ir, -1), margin) : margin;
}

/* `dividend / divisor`, rounded down, with as little as possible left to divide. */
static ir_expr *floor_of(ir_context *ir, poly dividend, int64_t divisor) {
  int64_t constant = poly_constant(dividend);
  poly rest = poly_add(ir, dividend, poly_number(ir, constant), -1);
  if (poly_content(rest) % divisor != 0)
    return ir_binary(ir, IR_FLOOR_DIV, poly_expr(ir, dividend), ir_number(ir, divisor));
  return ir_offset(ir, poly_expr(ir, poly_divide(ir, rest, divisor)),
                   floor_quotient(constant, divisor));
}

/* The margin must reach zero exactly, and not start beyond it. */
static ir_expr *count_until_zero(lifter *lift, poly start, int64_t change) {
  ir_context *ir = lift->nest->ir;
  poly distance = poly_scale(ir, start, change < 0 ? 1 : -1);
  int64_t step = change < 0 ? -change : change;
  ir_expr *count = floor_of(ir, distance, step);
  ir_expr *missed = ir_sub(ir, poly_expr(ir, distance), ir_scale(ir, count, step));
  lift_assume(lift, poly_canonical(ir, missed), (interval){0, 0});
  lift_assume(lift, poly_canonical(ir, count), (interval){0, INT64_MAX});
  return count;
}

static ir_expr *count_by_unknown_step(lifter *lift, poly start, poly change) {
  ir_context *ir = lift->nest->ir;
  ir_expr *step = poly_expr(ir, poly_scale(ir, change, -1));
  lift_assume(lift, step, (interval){1, INT64_MAX});
  ir_expr *positive = ir_max(ir, step, ir_number(ir, 1));
  return ir_offset(ir, ir_binary(ir, IR_FLOOR_DIV, poly_expr(ir, start), positive), 1);
}

/* Splits `index` into `*start + trip * *change`, if both are the same in every iteration. */
static bool split_linear(executor *run, const carried_set *set, ir_expr *index, poly *start,
                         poly *change) {
  poly_split(run->ir, poly_of(run->ir, index), set->trip, change, start);
  return carried_is_invariant(run, set, poly_expr(run->ir, *start)) &&
         carried_is_invariant(run, set, poly_expr(run->ir, *change));
}

/* `for (unsigned i = n - 1; i < n; i--)` ends by wrapping. Null for any other test. */
static ir_expr *count_until_wrap(executor *run, const carried_set *set, ir_expr *test,
                                 lifter *lift) {
  ir_context *ir = run->ir;
  bool negated = test->op == IR_NOT;
  const ir_expr *less = negated ? test->operands[0] : test;
  if (less->op != (negated ? IR_LE : IR_LT) || less->operands[0]->type.kind != IR_UNSIGNED)
    return NULL;
  int assumed = lift->assumptions.count;
  poly start;
  poly change;
  ir_expr *bound = lift_exact(lift, less->operands[negated ? 0 : 1]);
  ir_expr *counter = lift_modular(lift, less->operands[negated ? 1 : 0]);
  if (!bound || !carried_is_invariant(run, set, bound) ||
      !split_linear(run, set, counter, &start, &change) || !poly_is_constant(change) ||
      poly_constant(change) != -1) {
    lift->assumptions.count = assumed;
    return NULL;
  }
  ir_expr *count = poly_canonical(ir, ir_offset(ir, poly_expr(ir, start), 1));
  lift_assume(lift, count, (interval){0, INT64_MAX});
  lift_assume(lift, poly_canonical(ir, ir_sub(ir, bound, count)), (interval){0, INT64_MAX});
  return count;
}

static ir_expr *count_one(executor *run, const carried_set *set, ir_expr *test, lifter *lift) {
  ir_context *ir = run->ir;
  bool until_zero = false;
  poly start;
  poly change;
  ir_expr *margin = nest_facts(run->nest, test).data ? NULL : test_margin(lift, test, &until_zero);
  if (!margin || !split_linear(run, set, margin, &start, &change))
    return refuse_test(run, test);
  if (!poly_is_constant(change))
    return until_zero ? refuse_test(run, test) : count_by_unknown_step(lift, start, change);
  int64_t step = poly_constant(change);
  if (step == 0 || (step > 0 && !until_zero))
    return refuse_test(run, test);
  if (until_zero)
    return count_until_zero(lift, start, step);
  return ir_offset(ir, floor_of(ir, start, -step), 1);
}

/* What is assumed of every test holds if it does of the first and the last. */
static bool assume_at_ends(executor *run, const carried_set *set, const lifter *inside,
                           ir_expr *count, lifter *outside) {
  ir_context *ir = run->ir;
  ir_expr *ends[] = {ir_number(ir, 0), ir_max(ir, count, ir_number(ir, 0))};
  list_each (assumption, inside->assumptions) {
    poly start;
    poly change;
    if (!split_linear(run, set, (*assumption)->value, &start, &change))
      return false;
    for (int end = 0; end < (change.terms.count > 0 ? 2 : 1); end++) {
      ir_expr *value = ir_substitute(ir, (*assumption)->value, set->trip->var, ends[end]);
      lift_assume(outside, poly_canonical(ir, value), (*assumption)->range);
    }
  }
  return true;
}

/* GCC rewrites `for (p = 0; p < 1; p++)` as `for (p = 0; p == 0; p = 1)`, which has no step. */
static bool runs_once(ir_context *ir, const carried_set *set, ir_expr *go_on) {
  return ir_is_constant(ir_substitute(ir, go_on, set->trip->var, ir_number(ir, 0)), 1) &&
         ir_is_constant(ir_substitute(ir, go_on, set->trip->var, ir_number(ir, 1)), 0);
}

ir_expr *trips_count(executor *run, const carried_set *set, ir_expr *go_on, lifter *lift) {
  if (runs_once(run->ir, set, go_on))
    return ir_number(run->ir, 1);
  lifter inside = lifter_create(run->nest, lift->place);
  inside.in_exit_test = true;
  ir_expr_list tests = nest_conjuncts(run->nest, go_on);
  ir_expr *count = NULL;
  list_each (test, tests) {
    ir_expr *allowed = count_until_wrap(run, set, *test, &inside);
    allowed = allowed ? allowed : count_one(run, set, *test, &inside);
    if (!allowed)
      return NULL;
    allowed = poly_canonical(run->ir, allowed);
    count = count ? ir_min(run->ir, count, allowed) : allowed;
  }
  if (!count || !assume_at_ends(run, set, &inside, count, lift))
    return refuse_test(run, go_on);
  return count;
}

/* Interval arithmetic that gives up, rather than wraps. */
#include "passes/algebra/interval.h"

static const interval everything = {INT64_MIN, INT64_MAX};

static int64_t least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b) {
  return a > b ? a : b;
}

interval interval_of_type(ir_type type) {
  if (type.kind == IR_BOOL)
    return (interval){0, 1};
  if (!ir_is_integer(type) || type.bits >= 64)
    return everything;
  int64_t values = INT64_C(1) << type.bits;
  return type.kind == IR_SIGNED ? (interval){-values / 2, values / 2 - 1}
                                : (interval){0, values - 1};
}

bool interval_within(interval inner, interval outer) {
  return inner.low >= outer.low && inner.high <= outer.high;
}

bool interval_is_everything(interval range) {
  return interval_within(everything, range);
}

static interval join(interval a, interval b) {
  return (interval){least(a.low, b.low), greatest(a.high, b.high)};
}

static interval add(interval a, interval b) {
  interval sum;
  if (__builtin_add_overflow(a.low, b.low, &sum.low) ||
      __builtin_add_overflow(a.high, b.high, &sum.high))
    return everything;
  return sum;
}

interval interval_scale(interval a, int64_t factor) {
  int64_t first;
  int64_t second;
  if (__builtin_mul_overflow(a.low, factor, &first) ||
      __builtin_mul_overflow(a.high, factor, &second))
    return everything;
  return (interval){least(first, second), greatest(first, second)};
}

static interval divide(ir_op op, interval a, interval b) {
  if (b.low <= 0)
    return everything;
  if (op == IR_REM)
    return (interval){a.low < 0 ? 1 - b.high : 0, b.high - 1};
  return (interval){a.low < 0 ? a.low / b.low - (a.low % b.low != 0) : 0,
                    a.high < 0 ? 0 : a.high / b.low};
}

static interval shift_right(interval a, interval count) {
  if (count.low != count.high || count.low < 0 || count.low > 63)
    return everything;
  return (interval){a.low >> count.low, a.high >> count.low};
}

static interval mask(interval a, interval b) {
  if (a.low < 0 && b.low < 0)
    return everything;
  return (interval){0, least(a.low < 0 ? INT64_MAX : a.high, b.low < 0 ? INT64_MAX : b.high)};
}

static interval of_binary(const ir_expr *e, interval a, interval b) {
  /* Where a large unsigned value passes for a negative one, only ring operations still hold. */
  bool ordered = e->type.kind == IR_SIGNED || (a.low >= 0 && b.low >= 0);
  switch (e->op) {
  case IR_ADD:
    return add(a, b);
  case IR_SUB:
    return add(a, interval_scale(b, -1));
  case IR_MUL:
    return join(interval_scale(a, b.low), interval_scale(a, b.high));
  case IR_AND:
    return mask(a, b);
  case IR_MIN:
    return ordered ? (interval){least(a.low, b.low), least(a.high, b.high)} : everything;
  case IR_MAX:
    return ordered ? (interval){greatest(a.low, b.low), greatest(a.high, b.high)} : everything;
  case IR_SHR:
    return ordered ? shift_right(a, b) : everything;
  case IR_DIV:
  case IR_REM:
  case IR_FLOOR_DIV:
    return ordered ? divide(e->op, a, b) : everything;
  default:
    return everything;
  }
}

static interval of_operation(table *known, const ir_expr *e) {
  if (e->op == IR_CONSTANT)
    return (interval){e->integer, e->integer};
  if (e->op == IR_CONVERT)
    return interval_of(known, e->operands[0]);
  if (e->op == IR_NEG)
    return interval_scale(interval_of(known, e->operands[0]), -1);
  if (e->op == IR_SELECT)
    return join(interval_of(known, e->operands[1]), interval_of(known, e->operands[2]));
  if (e->op >= IR_ADD && e->op <= IR_SHR)
    return of_binary(e, interval_of(known, e->operands[0]), interval_of(known, e->operands[1]));
  return everything;
}

interval interval_of(table *known, const ir_expr *e) {
  const interval *seen = table_get(known, e);
  if (seen)
    return *seen;
  interval limits = interval_of_type(e->type);
  if (!ir_is_integer(e->type))
    return limits;
  interval range = of_operation(known, e);
  if (!interval_within(range, limits))
    range = limits;
  interval_declare(known, e, range);
  return range;
}

void interval_declare(table *known, const ir_expr *e, interval range) {
  table_put(known, e, arena_copy(known->memory, &range, sizeof range));
}

/* Finds the interior of a loop: the iterations where no subscript is clamped or wraps round and
   each test of the counter goes its usual way. There, such subscripts are plain sums.

   Which way is the usual one is a guess. Every guess becomes a bound on the interior, so a wrong
   one only leaves more to the edges. */
#include "passes/vector/bounds.h"

enum {
  /* A constant divisor up to this makes a pattern that repeats within a vector. */
  MAX_PERIOD = 16,
  /* A constant threshold up to this is taken for a margin at the start. */
  MAX_LOWER_MARGIN = 64,
  /* Shorter rings would wrap round too often for vectors. */
  LEAST_RING = 32,
};

typedef enum {
  EDGE_LOWER,
  EDGE_UPPER,
  EDGE_UNCLEAR
} edge;

typedef struct {
  interior_bounds bounds;
  ir_context *ir;
  table hints;      /* a test to the truth value that it should have, for a subscript's sake */
  table polarities; /* a test to the truth value with which it lets work happen */
  bool saw_upper_edge;
  bool changed;
  int64_t period;
  ir_expr *phase;
  ir_var *cursor;
  ir_block laps;
} edge_finder;

static linear_sum sum_of(edge_finder *f, ir_expr *e) {
  return linear_of(&f->bounds.v->linear, e);
}

static bool is_among(ir_context *ir, const ir_expr *factor, ir_expr *bound) {
  ir_expr_list parts = ir_parts(ir, bound);
  list_each (part, parts)
    if (*part == factor || (factor->op == IR_CONVERT && *part == factor->operands[0]))
      return true;
  return false;
}

static edge edge_of_constant(const ir_stmt *loop, int64_t threshold) {
  const ir_expr *upper = loop->upper;
  if (upper->op == IR_MIN)
    upper = upper->operands[1];
  if (upper->op == IR_CONSTANT && loop->lower->op == IR_CONSTANT)
    return threshold > upper->integer / 2 + loop->lower->integer / 2 ? EDGE_UPPER : EDGE_LOWER;
  return threshold > MAX_LOWER_MARGIN ? EDGE_UPPER : EDGE_LOWER;
}

/* Which end of the loop the counter is near where `difference`, which rises with it, is zero. */
static edge edge_of(edge_finder *f, linear_sum difference, int64_t stride) {
  const ir_stmt *loop = f->bounds.loop;
  int added = 0;
  int taken = difference.constant > 0;
  bool in_upper = false;
  bool in_lower = true;
  list_each (term, difference.terms) {
    if (!facts_is_invariant(&f->bounds.facts, term->factor))
      continue;
    if (term->coefficient > 0) {
      taken++;
      continue;
    }
    added++;
    bool starts = is_among(f->ir, term->factor, loop->lower);
    in_lower &= starts;
    in_upper |= !starts && is_among(f->ir, term->factor, loop->upper);
  }
  if (added == 0)
    return taken > 0 ? EDGE_LOWER : edge_of_constant(loop, -(difference.constant / stride));
  if (in_upper)
    return EDGE_UPPER;
  if (in_lower)
    return EDGE_LOWER;
  return taken > 0 ? EDGE_UPPER : EDGE_UNCLEAR;
}

/* Whether the interior should lie where the rising `difference` is positive. `true_above` says
   whether the test holds there, unless it is one of equality. */
static bool lies_above(edge_finder *f, ir_expr *test, linear_sum difference, int64_t stride,
                       bool true_above) {
  bool ordering = test->op == IR_LT || test->op == IR_LE;
  const ir_expr *hint = ordering ? table_get(&f->hints, test) : NULL;
  edge near = edge_of(f, difference, stride);
  if (hint)
    near = (hint->integer != 0) == true_above ? EDGE_LOWER : EDGE_UPPER;
  f->saw_upper_edge |= near == EDGE_UPPER;
  if (near != EDGE_UNCLEAR)
    return near == EDGE_LOWER;
  const ir_expr *polarity = ordering ? table_get(&f->polarities, test) : NULL;
  return f->saw_upper_edge || (polarity && (polarity->integer != 0) == true_above);
}

static ir_expr *settle_test(edge_finder *f, ir_expr *test) {
  ir_context *ir = f->ir;
  ir_expr *a = bounds_exact(&f->bounds, test->operands[0]);
  ir_expr *b = bounds_exact(&f->bounds, test->operands[1]);
  int64_t stride = a && b ? bounds_stride(&f->bounds, ir_sub(ir, b, a)) : 0;
  if (stride == 0)
    return NULL;
  bool rises = stride > 0;
  linear_sum rising = sum_of(f, rises ? ir_sub(ir, b, a) : ir_sub(ir, a, b));
  bool a_is_less = lies_above(f, test, rising, rises ? stride : -stride, rises) == rises;
  bool allows_equal = test->op == (a_is_less ? IR_LE : IR_LT);
  ir_expr *small = a_is_less ? a : b;
  if (!bounds_require(&f->bounds, allows_equal ? small : ir_offset(ir, small, 1),
                      a_is_less ? b : a))
    return NULL;
  return ir_truth(ir, test->op == IR_NE || (test->op != IR_EQ && a_is_less));
}

static ir_expr *settle_clamp(edge_finder *f, ir_expr *e) {
  bool first_moves = bounds_moves(&f->bounds, e->operands[0]);
  if (first_moves && bounds_moves(&f->bounds, e->operands[1])) {
    ir_expr *less = ir_lt(f->ir, e->operands[0], e->operands[1]);
    less = less->op == IR_LT ? settle_test(f, less) : NULL;
    return less ? e->operands[(less->integer != 0) != (e->op == IR_MIN)] : NULL;
  }
  ir_expr *moving = e->operands[first_moves ? 0 : 1];
  ir_expr *value = bounds_exact(&f->bounds, moving);
  ir_expr *limit = bounds_exact(&f->bounds, e->operands[first_moves ? 1 : 0]);
  bool least = e->op == IR_MIN;
  if (!value || !limit || !bounds_require(&f->bounds, least ? value : limit, least ? limit : value))
    return NULL;
  f->saw_upper_edge |= least;
  return moving;
}

static ir_expr *settle_absolute(edge_finder *f, ir_expr *e) {
  ir_expr *negative = ir_lt(f->ir, e->operands[0], ir_integer(f->ir, e->type, 0));
  negative = negative->op == IR_LT ? settle_test(f, negative) : NULL;
  if (!negative)
    return NULL;
  return negative->integer ? ir_unary(f->ir, IR_NEG, e->operands[0]) : e->operands[0];
}

/* How often `modulus` has been added to `value` to keep that from being negative. */
static int64_t added_turns(linear_sum value, linear_sum modulus) {
  if (modulus.terms.count == 0)
    return modulus.constant > 0 ? (value.constant + modulus.constant / 2) / modulus.constant : 0;
  const linear_term *term = modulus.terms.items;
  return term->coefficient > 0 ? linear_coefficient(value, term->factor) / term->coefficient : 0;
}

/* Requires `value / modulus` to be its usual quotient, and returns that; negative if it cannot. */
static int64_t settle_quotient(edge_finder *f, ir_expr *value, ir_expr *modulus) {
  ir_context *ir = f->ir;
  int64_t turns = added_turns(sum_of(f, value), sum_of(f, modulus));
  bool settled =
      turns >= 0 && turns <= MAX_PERIOD &&
      bounds_require(&f->bounds, ir_scale(ir, modulus, turns), value) &&
      bounds_require(&f->bounds, ir_offset(ir, value, 1), ir_scale(ir, modulus, turns + 1));
  return settled ? turns : -1;
}

/* Whether `value` may start anywhere in its modulus or pass it often, as a ring buffer's position
   does, and is not just a little outside it at the loop's ends. */
static bool goes_round(edge_finder *f, ir_expr *value, ir_expr *modulus) {
  ir_expr *upper = f->bounds.loop->upper;
  linear_sum position = sum_of(f, value);
  linear_sum length = sum_of(f, modulus);
  list_each (term, position.terms)
    if (facts_is_invariant(&f->bounds.facts, term->factor) &&
        linear_coefficient(length, term->factor) == 0)
      return true;
  if (added_turns(position, length) > 0)
    return false;
  if (length.terms.count > 0)
    return !is_among(f->ir, length.terms.items[0].factor, upper);
  return upper->op != IR_CONSTANT || upper->integer > length.constant;
}

/* Requires `value / modulus` to be what it is at the cursor. Returns that, and its product with
   the modulus in `*passed`; or null. */
static ir_expr *settle_lap(edge_finder *f, ir_expr *value, ir_expr *modulus, ir_expr **passed) {
  ir_context *ir = f->ir;
  ir_expr *least = ir_number(ir, LEAST_RING);
  ir_expr *position = bounds_least_at(&f->bounds, value, ir_use(ir, f->cursor));
  if (!position || !bounds_require(&f->bounds, least, modulus) ||
      !bounds_require(&f->bounds, ir_number(ir, 0), value))
    return NULL;
  ir_builder at = {ir, &f->laps, f->bounds.loop->location};
  ir_expr *quotient = ir_binary(ir, IR_FLOOR_DIV, position, ir_max(ir, modulus, least));
  ir_expr *lap = ir_put_let(&at, "lap", quotient);
  *passed = ir_put_let(&at, "passed", ir_mul(ir, lap, modulus));
  bool settled = bounds_require(&f->bounds, *passed, value) &&
                 bounds_require(&f->bounds, ir_offset(ir, value, 1), ir_add(ir, *passed, modulus));
  return settled ? lap : NULL;
}

/* The floor of `value / divisor`, which repeats from vector to vector. */
static ir_expr *periodic_quotient(edge_finder *f, ir_expr *value, int64_t divisor) {
  ir_context *ir = f->ir;
  linear_sum rest = sum_of(f, value);
  linear_sum phase = {0};
  int64_t stride = bounds_stride(&f->bounds, value);
  if ((divisor & (divisor - 1)) != 0 || (stride != 1 && stride != -1))
    return NULL;
  list_each (term, rest.terms)
    if (term->coefficient % divisor != 0 && !bounds_moves(&f->bounds, term->factor))
      list_push(ir_arena(ir), phase.terms, (linear_term){term->factor, stride * term->coefficient});
  ir_expr *own_phase = linear_expr(ir, phase);
  if (!bounds_is_known_before(&f->bounds, own_phase) || (f->phase && f->phase != own_phase))
    return NULL;
  f->phase = own_phase;
  f->period = divisor > f->period ? divisor : f->period;
  return ir_binary(ir, IR_FLOOR_DIV, value, ir_number(ir, divisor));
}

/* `e` is the quotient or the remainder of its first operand by `modulus`. */
static ir_expr *settle_division(edge_finder *f, ir_expr *e, ir_expr *modulus, bool remainder) {
  ir_context *ir = f->ir;
  ir_expr *value = bounds_exact(&f->bounds, e->operands[0]);
  if (!value || !modulus || bounds_moves(&f->bounds, modulus) ||
      bounds_stride(&f->bounds, value) == 0)
    return NULL;
  /* The scheduler keeps a modulus positive in this way. */
  if (modulus->op == IR_MAX && modulus->operands[1]->op == IR_CONSTANT &&
      bounds_require(&f->bounds, modulus->operands[1], modulus->operands[0]))
    modulus = modulus->operands[0];
  ir_expr *quotient = NULL;
  ir_expr *passed = NULL;
  if (modulus->op == IR_CONSTANT && modulus->integer > 0 && modulus->integer <= MAX_PERIOD) {
    bool truncates = e->op == IR_DIV || e->op == IR_REM;
    if (!truncates || bounds_require(&f->bounds, ir_number(ir, 0), value))
      quotient = periodic_quotient(f, value, modulus->integer);
  } else if (goes_round(f, value, modulus)) {
    quotient = settle_lap(f, value, modulus, &passed);
  } else if (remainder || e->op == IR_FLOOR_DIV) {
    int64_t turns = settle_quotient(f, value, modulus);
    quotient = turns < 0 ? NULL : ir_number(ir, turns);
  }
  if (!quotient)
    return NULL;
  passed = passed ? passed : ir_mul(ir, quotient, modulus);
  ir_expr *result = remainder ? ir_sub(ir, value, passed) : quotient;
  return ir_convert(ir, e->type, result);
}

/* `value & (modulus - 1)`, for a power of two. */
static ir_expr *settle_mask(edge_finder *f, ir_expr *e) {
  ir_context *ir = f->ir;
  ir_expr *ones = bounds_exact(&f->bounds, e->operands[1]);
  if (!ones || !bounds_is_known_before(&f->bounds, ones))
    return NULL;
  ir_expr *modulus = ir_offset(ir, ones, 1);
  ir_expr *is_power = ir_eq(ir, ir_binary(ir, IR_AND, ones, modulus), ir_number(ir, 0));
  ir_expr *result = ir_is_constant(is_power, 0) ? NULL : settle_division(f, e, modulus, true);
  if (result)
    f->bounds.provided = ir_and(ir, f->bounds.provided, is_power);
  return result;
}

static ir_expr *settle_shift(edge_finder *f, ir_expr *e) {
  const ir_expr *count = e->operands[1];
  if (count->op != IR_CONSTANT || (uint64_t)count->integer >= 8 || 1 << count->integer > MAX_PERIOD)
    return NULL;
  return settle_division(f, e, ir_number(f->ir, 1 << count->integer), false);
}

static ir_expr *settle_extension(edge_finder *f, ir_expr *e) {
  if (!ir_is_integer(e->type) || e->type.bits != 64 || e->operands[0]->type.bits != 32)
    return NULL;
  ir_expr *exact = bounds_exact(&f->bounds, e->operands[0]);
  return exact ? ir_convert(f->ir, e->type, exact) : NULL;
}

/* Vectors convert 32-bit integers to floats far more easily than longer ones. */
static ir_expr *settle_float(edge_finder *f, ir_expr *e) {
  ir_context *ir = f->ir;
  ir_expr *value =
      e->operands[0]->type.bits == 64 ? bounds_exact(&f->bounds, e->operands[0]) : NULL;
  if (!value || !bounds_require(&f->bounds, ir_number(ir, INT32_MIN), value) ||
      !bounds_require(&f->bounds, value, ir_number(ir, INT32_MAX)))
    return NULL;
  return ir_convert(ir, e->type, ir_convert(ir, ir_signed(32), value));
}

static ir_expr *settle(edge_finder *f, ir_expr *e) {
  switch (e->op) {
  case IR_EQ:
  case IR_NE:
  case IR_LT:
  case IR_LE:
    return settle_test(f, e);
  case IR_MIN:
  case IR_MAX:
    return settle_clamp(f, e);
  case IR_ABS:
    return settle_absolute(f, e);
  case IR_DIV:
  case IR_REM:
  case IR_FLOOR_DIV:
    return settle_division(f, e, bounds_exact(&f->bounds, e->operands[1]), e->op == IR_REM);
  case IR_AND:
    return settle_mask(f, e);
  case IR_SHR:
    return settle_shift(f, e);
  case IR_CONVERT:
    return e->type.kind == IR_FLOAT ? settle_float(f, e) : settle_extension(f, e);
  default:
    return NULL;
  }
}

static ir_expr *visit(void *data, ir_expr *e) {
  edge_finder *f = data;
  if (e->operand_count == 0 || !ir_is_integer(e->operands[0]->type) || !bounds_moves(&f->bounds, e))
    return e;
  int mark = f->bounds.required.count;
  ir_expr *settled = settle(f, e);
  if (!settled)
    f->bounds.required.count = mark;
  f->changed |= settled != NULL;
  return settled ? settled : e;
}

static void note_wish(edge_finder *f, table *wishes, ir_expr *condition, bool truth) {
  if (!condition || condition->type.kind != IR_BOOL || table_get(wishes, condition))
    return;
  table_put(wishes, condition, ir_truth(f->ir, truth));
  if (condition->op == IR_NOT)
    note_wish(f, wishes, condition->operands[0], !truth);
  else if (condition->op == IR_AND || condition->op == IR_OR)
    for (int i = 0; i < 2; i++)
      note_wish(f, wishes, condition->operands[i], truth);
}

static void find_wishes(edge_finder *f, const ir_block *body) {
  ir_expr_list parts = ir_block_parts(f->ir, body);
  list_each (each, parts) {
    ir_expr *part = *each;
    if (part->op != IR_SELECT)
      continue;
    bool first_moves = bounds_moves(&f->bounds, part->operands[1]);
    if (first_moves != bounds_moves(&f->bounds, part->operands[2]))
      note_wish(f, &f->hints, part->operands[0], first_moves);
  }
  ir_block all = ir_all_stmts(f->ir, body);
  list_each (statement, all)
    note_wish(f, &f->polarities,
              (*statement)->kind == IR_IF ? (*statement)->value : (*statement)->guard, true);
}

/* Drops the branches and guards that have become constants. */
static void put_pruned(const ir_builder *at, const ir_block *block) {
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    if (statement->kind == IR_IF && statement->value->op == IR_CONSTANT) {
      put_pruned(at, statement->value->integer ? &statement->body : &statement->otherwise);
      continue;
    }
    if (statement->guard && ir_is_constant(statement->guard, 0))
      continue;
    ir_stmt *copy = put_copy(at, statement);
    if (copy->guard && ir_is_constant(copy->guard, 1))
      copy->guard = NULL;
    put_pruned(&(ir_builder){at->ir, &copy->body, 0}, &statement->body);
    put_pruned(&(ir_builder){at->ir, &copy->otherwise, 0}, &statement->otherwise);
  }
}

static ir_block settled_body(edge_finder *f, vectoriser *v, const ir_stmt *loop) {
  f->bounds = bounds_create(v, loop);
  f->period = 1;
  f->phase = NULL;
  f->laps = (ir_block){0};
  find_wishes(f, &loop->body);
  ir_rewriter rewriter = ir_rewriter_create(f->ir);
  rewriter.visit = visit;
  rewriter.data = f;
  return ir_rewrite_block(&rewriter, &loop->body);
}

bool find_interior(vectoriser *v, const ir_stmt *loop, loop_interior *interior) {
  edge_finder f = {.ir = v->ir,
                   .hints = table_create(v->memory),
                   .polarities = table_create(v->memory),
                   .cursor = ir_new_var(v->ir, "cursor", ir_index())};
  ir_block body = settled_body(&f, v, loop);
  if (!f.changed)
    return false;
  /* The upper edge tells which is the lower one, and may have come after it. */
  if (f.saw_upper_edge)
    body = settled_body(&f, v, loop);
  ir_block pruned = {0};
  put_pruned(&(ir_builder){v->ir, &pruned, 0}, &body);
  *interior = (loop_interior){.body = linear_normalise_addresses(&v->linear, &pruned),
                              .period = f.period,
                              .phase = f.phase,
                              .cursor = f.cursor,
                              .laps = f.laps};
  bounds_solve(&f.bounds, interior);
  return true;
}

/* Positions in a ring buffer: `p = (p + 1) % n`, `p = (p + 1) & mask`, `if (++p == n) p = 0` and
   their like. They are remainders of the iteration's number, provided that they start inside the
   ring, which the guard tests. */
#include "passes/ir/build.h"
#include "passes/nest/carried.h"
#include "passes/nest/facts.h"
#include "passes/nest/lift.h"

typedef struct {
  loop_nest *nest;
  ir_context *ir;
  lifter lift;
  ir_expr *position; /* the symbol, as an index */
} ring_reader;

static bool is_ahead_by(ring_reader *r, ir_expr *e, int64_t steps) {
  poly ahead = poly_of(r->ir, ir_sub(r->ir, lift_modular(&r->lift, e), r->position));
  return e->type.bits >= 32 && poly_is_constant(ahead) && poly_constant(ahead) == steps;
}

static bool is_step(ring_reader *r, ir_expr *e) {
  return is_ahead_by(r, e, 1);
}

static ir_expr *fixed_index(ring_reader *r, ir_expr *e) {
  return nest_is_fixed(r->nest, e) ? lift_exact(&r->lift, e) : NULL;
}

static ir_expr *length_of_mask(ring_reader *r, ir_expr *mask) {
  ir_expr *ones = fixed_index(r, mask);
  if (!ones)
    return NULL;
  ir_expr *length = poly_canonical(r->ir, ir_offset(r->ir, ones, 1));
  lift_assume(&r->lift, ir_binary(r->ir, IR_AND, ones, length), (interval){0, 0});
  return length;
}

/* The length at which a test of the position, before or after its step, says to wrap; or if not
   `wraps_if`, not to. */
static ir_expr *length_of_test(ring_reader *r, ir_expr *test, bool wraps_if) {
  if (test->op < IR_EQ || test->op > IR_LE || !ir_is_integer(test->operands[0]->type))
    return NULL;
  int side = nest_is_fixed(r->nest, test->operands[0]) ? 1 : 0;
  bool is_before_step = is_ahead_by(r, test->operands[side], 0);
  bool orders = test->op == IR_LT || test->op == IR_LE;
  ir_expr *limit = fixed_index(r, test->operands[1 - side]);
  if (!limit || !(is_before_step || is_step(r, test->operands[side])) ||
      wraps_if != (orders ? side == 1 : test->op == IR_EQ))
    return NULL;
  bool limit_is_inside = test->op == (side == 0 ? IR_LE : IR_LT);
  return poly_canonical(r->ir, ir_offset(r->ir, limit, limit_is_inside + is_before_step));
}

static ir_expr *length_of(ring_reader *r, ir_expr *next) {
  ir_expr **operands = next->operands;
  if (next->op == IR_REM && is_step(r, operands[0]))
    return fixed_index(r, operands[1]);
  for (int side = 0; side < 2; side++) {
    if (next->op == IR_AND && is_step(r, operands[side]))
      return length_of_mask(r, operands[1 - side]);
    if (next->op == IR_SELECT && ir_is_constant(operands[1 + side], 0) &&
        is_step(r, operands[2 - side]))
      return length_of_test(r, operands[0], side == 0);
  }
  return NULL;
}

static void assume_inside_ring(executor *run, ring_reader *r, ir_expr *first, ir_expr *length) {
  ir_context *ir = r->ir;
  lift_assume(&r->lift, first, (interval){0, INT64_MAX});
  lift_assume(&r->lift, poly_canonical(ir, ir_sub(ir, length, first)), (interval){1, INT64_MAX});
  /* So that no step can wrap in any type of 32 bits or more. */
  lift_assume(&r->lift, length, (interval){1, INT32_MAX});
  lift_keep(&r->lift, execute_items(run));
}

ir_expr *as_ring_position(executor *run, const carried_set *set, carried_value *value,
                          ir_expr *next) {
  ir_context *ir = run->ir;
  ir_type type = value->var->type;
  if (!ir_is_integer(type) || type.bits < 32 || type.bits > 64)
    return NULL;
  nest_item place = execute_place(run);
  ring_reader r = {run->nest, ir, lifter_create(run->nest, &place),
                   ir_convert(ir, ir_index(), value->symbol)};
  ir_expr *length = length_of(&r, next);
  ir_expr *first = length ? fixed_index(&r, cells_settle(run->nest, value->first)) : NULL;
  if (!first)
    return NULL;
  assume_inside_ring(run, &r, first, length);
  ir_expr *position = ir_binary(ir, IR_REM, poly_canonical(ir, ir_add(ir, first, set->trip)),
                                ir_max(ir, length, ir_number(ir, 1)));
  ir_expr exact = {
      .op = IR_CONVERT, .type = type, .operand_count = 1, .operands = &position, .no_wrap = true};
  value->promised = ir_make(ir, &exact);
  return ir_select(ir, ir_lt(ir, ir_number(ir, 0), set->trip), value->promised, value->first);
}

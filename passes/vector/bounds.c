/* Inequalities on a counter. */
#include "passes/vector/bounds.h"

#include <stdlib.h>

enum {
  /* Deeper arithmetic on a counter is no subscript. */
  MAX_DEPTH = 10,
  /* Sums of terms up to this size cannot wrap. */
  TERM_BITS = 56,
};

static const int64_t term_limit = INT64_C(1) << TERM_BITS;

interior_bounds bounds_create(vectoriser *v, const ir_stmt *loop) {
  interior_bounds b = {.v = v,
                       .loop = loop,
                       .facts = facts_of_loop(v->ir, loop),
                       .moving = variance_of(v->ir, loop->var, &(ir_block){0}),
                       .inner_loops = table_create(v->memory),
                       .provided = ir_truth(v->ir, true)};
  ir_block all = ir_all_stmts(v->ir, &loop->body);
  list_each (each, all) {
    const ir_stmt *inner = *each;
    /* Copies of a loop share their counter, which then has no one range. */
    if (inner->kind == IR_FOR) {
      const ir_stmt *known = table_get(&b.inner_loops, inner->var);
      bool agrees = !known || (known->lower == inner->lower && known->upper == inner->upper);
      table_put(&b.inner_loops, inner->var, agrees && known != loop ? inner : loop);
    }
  }
  return b;
}

bool bounds_moves(interior_bounds *b, ir_expr *e) {
  return varies(&b->moving, e);
}

bool bounds_is_known_before(interior_bounds *b, ir_expr *e) {
  return facts_is_invariant(&b->facts, e) && !could_fault(b->v->ir, e);
}

int64_t bounds_stride(interior_bounds *b, ir_expr *e) {
  ir_expr *counter = ir_use(b->v->ir, b->loop->var);
  linear_sum sum = linear_of(&b->v->linear, e);
  list_each (term, sum.terms)
    if (term->factor != counter && bounds_moves(b, term->factor))
      return 0;
  int64_t stride = linear_coefficient(sum, counter);
  return stride > INT16_MIN && stride < INT16_MAX ? stride : 0;
}

/* Replaces each inner counter by the bound of its loop at which the sum is least. */
static bool at_worst(interior_bounds *b, linear_sum *sum) {
  ir_context *ir = b->v->ir;
  linear_sum original = *sum;
  list_each (term, original.terms) {
    const ir_stmt *inner =
        term->factor->op == IR_VARIABLE ? table_get(&b->inner_loops, term->factor->var) : NULL;
    if (!inner)
      continue;
    ir_expr *extreme = term->coefficient > 0 ? inner->lower : ir_offset(ir, inner->upper, -1);
    if (inner == b->loop || !bounds_is_known_before(b, extreme))
      return false;
    *sum = linear_add(ir, *sum, term->coefficient,
                      linear_of(&b->v->linear, ir_sub(ir, extreme, term->factor)));
  }
  return true;
}

ir_expr *bounds_least_at(interior_bounds *b, ir_expr *index, ir_expr *counter) {
  linear_sum sum = linear_of(&b->v->linear, index);
  if (!at_worst(b, &sum))
    return NULL;
  ir_expr *least = ir_substitute(b->v->ir, linear_expr(b->v->ir, sum), b->loop->var, counter);
  return bounds_is_known_before(b, least) ? least : NULL;
}

bool bounds_require(interior_bounds *b, ir_expr *small, ir_expr *large) {
  ir_expr *counter = ir_use(b->v->ir, b->loop->var);
  linear_sum slack = linear_of(&b->v->linear, ir_sub(b->v->ir, large, small));
  if (!at_worst(b, &slack) || slack.constant > term_limit || slack.constant < -term_limit)
    return false;
  list_each (term, slack.terms)
    if (term->factor == counter ? term->coefficient > INT16_MAX || term->coefficient < INT16_MIN
                                : !bounds_is_known_before(b, term->factor))
      return false;
  if (slack.terms.count == 0)
    return slack.constant >= 0;
  list_push(b->v->memory, b->required, slack);
  return true;
}

static bool is_sum(const ir_expr *e) {
  return e->op == IR_ADD || e->op == IR_SUB || e->op == IR_MUL;
}

/* An index whose low 32 bits are `e`. */
static ir_expr *congruent(ir_context *ir, ir_expr *e, int depth) {
  if (e->op == IR_CONSTANT)
    return ir_number(ir, (int32_t)e->integer);
  if (depth < MAX_DEPTH && is_sum(e))
    return ir_binary(ir, e->op, congruent(ir, e->operands[0], depth + 1),
                     congruent(ir, e->operands[1], depth + 1));
  if (depth < MAX_DEPTH && e->op == IR_NEG)
    return ir_unary(ir, IR_NEG, congruent(ir, e->operands[0], depth + 1));
  if (e->op == IR_SHL && e->operands[1]->op == IR_CONSTANT &&
      (uint64_t)e->operands[1]->integer < 16)
    return ir_scale(ir, congruent(ir, e->operands[0], depth + 1), 1 << e->operands[1]->integer);
  if (e->op != IR_CONVERT || !ir_is_integer(e->operands[0]->type) || e->operands[0]->type.bits < 32)
    return ir_convert(ir, ir_index(), e);
  ir_expr *inner = e->operands[0];
  return inner->type.bits == 32 ? congruent(ir, inner, depth + 1)
                                : ir_convert(ir, ir_index(), inner);
}

static bool require_within(interior_bounds *b, ir_expr *value, ir_type type) {
  ir_context *ir = b->v->ir;
  bool is_signed = type.kind == IR_SIGNED;
  int mark = b->required.count;
  if (bounds_require(b, ir_number(ir, is_signed ? INT32_MIN : 0), value) &&
      bounds_require(b, value, ir_number(ir, is_signed ? INT32_MAX : UINT32_MAX)))
    return true;
  b->required.count = mark;
  return false;
}

static ir_expr *exact_from_32_bits(interior_bounds *b, ir_expr *e, int depth) {
  ir_context *ir = b->v->ir;
  if (e->no_wrap && is_sum(e) && e->type.kind == IR_SIGNED && depth < MAX_DEPTH) {
    ir_expr *left = exact_from_32_bits(b, e->operands[0], depth + 1);
    ir_expr *right = exact_from_32_bits(b, e->operands[1], depth + 1);
    return left && right ? ir_binary(ir, e->op, left, right) : NULL;
  }
  ir_expr *plain = ir_convert(ir, ir_index(), e);
  ir_expr *opened = congruent(ir, e, depth);
  if (opened != plain && require_within(b, opened, e->type))
    return opened;
  return bounds_moves(b, e) ? NULL : plain;
}

ir_expr *bounds_exact(interior_bounds *b, ir_expr *e) {
  ir_context *ir = b->v->ir;
  if (e->type.bits == 32)
    return exact_from_32_bits(b, e, 0);
  if (e->type.bits != 64)
    return NULL;
  ir_expr *index = ir_convert(ir, ir_index(), e);
  return e->type.kind == IR_SIGNED || bounds_require(b, ir_number(ir, 0), index) ? index : NULL;
}

static bool is_small(const linear_term *term) {
  const ir_expr *factor = term->factor;
  return factor->op == IR_CONVERT && ir_is_integer(factor->operands[0]->type) &&
         factor->operands[0]->type.bits <= 32 && term->coefficient > INT16_MIN &&
         term->coefficient < INT16_MAX;
}

static ir_expr *is_moderate(ir_context *ir, ir_expr *value) {
  ir_expr *shifted = ir_convert(ir, ir_unsigned(64), ir_offset(ir, value, term_limit));
  return ir_lt(ir, shifted, ir_integer(ir, ir_unsigned(64), 2 * term_limit));
}

/* Whether another inequality says the same or more. */
static bool is_implied(interior_bounds *b, const linear_sum *slack) {
  list_each (other, b->required) {
    linear_sum excess = linear_add(b->v->ir, *slack, -1, *other);
    if (excess.terms.count == 0 && (excess.constant > 0 || (excess.constant == 0 && other < slack)))
      return true;
  }
  return false;
}

static void solve_one(interior_bounds *b, linear_sum slack, loop_interior *interior) {
  ir_context *ir = b->v->ir;
  ir_expr *counter = ir_use(ir, b->loop->var);
  int64_t stride = linear_coefficient(slack, counter);
  slack = linear_add(ir, slack, -stride, linear_of(&b->v->linear, counter));
  list_each (term, slack.terms)
    if (!is_small(term))
      b->provided =
          ir_and(ir, b->provided, is_moderate(ir, ir_scale(ir, term->factor, term->coefficient)));
  ir_expr *rest = linear_expr(ir, slack);
  if (stride == 0) {
    b->provided = ir_and(ir, b->provided, ir_le(ir, ir_number(ir, 0), rest));
    return;
  }
  ir_expr *reach = ir_binary(ir, IR_FLOOR_DIV, rest, ir_number(ir, llabs(stride)));
  if (stride > 0) {
    ir_expr *start = ir_unary(ir, IR_NEG, reach);
    interior->start = interior->start ? ir_max(ir, interior->start, start) : start;
  } else {
    ir_expr *end = ir_offset(ir, reach, 1);
    interior->end = interior->end ? ir_min(ir, interior->end, end) : end;
  }
}

void bounds_solve(interior_bounds *b, loop_interior *interior) {
  list_each (slack, b->required)
    if (!is_implied(b, slack))
      solve_one(b, *slack, interior);
  interior->exists = b->provided;
}

/* Halves an irregular tile again and again, so that most of it runs as full boxes. One loop takes
   the pieces in order, with the later halves on a stack, so the tile's code is written once. */
#include "passes/codegen/writer.h"

enum {
  ENDS = 4, /* the first and the end, along each of two rows */
  END_BYTES = 8,
  MOST_WAITING = 32
};

typedef struct {
  ir_context *ir;
  ir_var *ends[ENDS];
  ir_expr *stack;
  ir_expr *waiting;
} piece_stack;

static ir_expr *slot(const piece_stack *s, int end) {
  ir_expr *position = ir_offset(s->ir, ir_scale(s->ir, s->waiting, ENDS), end);
  return ir_add(s->ir, s->stack, ir_scale(s->ir, position, END_BYTES));
}

static ir_expr *length_of(ir_context *ir, const plan_node *piece) {
  return ir_sub(ir, ir_use(ir, piece->end), ir_use(ir, piece->first));
}

static ir_expr *can_halve(ir_context *ir, const plan_node *piece) {
  return ir_lt(ir, ir_number(ir, piece->least), length_of(ir, piece));
}

/* The first half is a multiple of the least length. */
static void put_halving(const piece_stack *s, const ir_builder *at, const plan_node *piece) {
  ir_context *ir = s->ir;
  ir_expr *pairs =
      ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, length_of(ir, piece), 2 * piece->least - 1),
                ir_number(ir, 2 * piece->least));
  ir_expr *middle = ir_put_let(
      at, "middle", ir_add(ir, ir_use(ir, piece->first), ir_scale(ir, pairs, piece->least)));
  for (int i = 0; i < ENDS; i++)
    ir_put_store(at, slot(s, i), s->ends[i] == piece->first ? middle : ir_use(ir, s->ends[i]));
  ir_put_assign(at, s->waiting->var, ir_offset(ir, s->waiting, 1));
  ir_put_assign(at, piece->end, middle);
}

/* Whether the piece would be regular if it had only its first few rows, or its last. */
static ir_expr *has_regular_rows(ir_context *ir, const plan_node *rows, ir_expr *irregular) {
  ir_expr *early_end = ir_offset(ir, ir_use(ir, rows->first), rows->least);
  ir_expr *late_first = ir_offset(ir, ir_use(ir, rows->end), -rows->least);
  return ir_not(ir, ir_and(ir, ir_substitute(ir, irregular, rows->end, early_end),
                           ir_substitute(ir, irregular, rows->first, late_first)));
}

static void put_next(const piece_stack *s, const ir_builder *at) {
  ir_context *ir = s->ir;
  ir_put_break_if(at, ir_eq(ir, s->waiting, ir_number(ir, 0)));
  ir_put_assign(at, s->waiting->var, ir_offset(ir, s->waiting, -1));
  for (int i = 0; i < ENDS; i++)
    ir_put_assign(at, s->ends[i], ir_load(ir, ir_index(), slot(s, i)));
}

ir_builder write_pieces(const ir_builder *at, const plan_node *rows, const plan_node *along,
                        ir_expr *has_work, ir_expr *irregular) {
  ir_context *ir = at->ir;
  ir_var *storage = ir_new_storage(ir, "pieces", (int64_t)MOST_WAITING * ENDS * END_BYTES);
  ir_put_declare(at, storage);
  piece_stack s = {ir,
                   {rows->first, rows->end, along->first, along->end},
                   ir_use(ir, storage),
                   ir_put_let(at, "waiting", ir_number(ir, 0))};
  const plan_node *pieces[] = {rows, along};
  for (int i = 0; i < COUNT_OF(pieces); i++) {
    ir_put_assign(at, pieces[i]->first, ir_use(ir, pieces[i]->whole->first));
    ir_put_assign(at, pieces[i]->end, ir_use(ir, pieces[i]->whole->end));
  }
  ir_builder each = ir_build_body(at, ir_put(at, IR_LOOP));
  has_work = ir_put_let(&each, "has_work", has_work);
  ir_expr *is_done = ir_put_let(&each, "is_done", ir_truth(ir, true));
  ir_builder awkward = ir_build_body(at, ir_put_if(&each, ir_and(ir, has_work, irregular)));
  ir_stmt *choice =
      ir_put_if(&awkward, ir_and(ir, can_halve(ir, rows), has_regular_rows(ir, rows, irregular)));
  ir_builder by_rows = ir_build_body(at, choice);
  put_halving(&s, &by_rows, rows);
  ir_put_assign(&by_rows, is_done->var, ir_truth(ir, false));
  if (ir_mentions(irregular, along->first) || ir_mentions(irregular, along->end)) {
    ir_builder otherwise = ir_build_otherwise(at, choice);
    ir_builder by_fold = ir_build_body(at, ir_put_if(&otherwise, can_halve(ir, along)));
    put_halving(&s, &by_fold, along);
    ir_put_assign(&by_fold, is_done->var, ir_truth(ir, false));
  }
  ir_builder whole = ir_build_body(at, ir_put_if(&each, is_done));
  ir_builder work = ir_build_body(at, ir_put_if(&whole, has_work));
  put_next(&s, &whole);
  return work;
}

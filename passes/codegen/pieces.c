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

static void put_halving_of_longer(const piece_stack *s, const ir_builder *at, const plan_node *a,
                                  const plan_node *b) {
  ir_context *ir = s->ir;
  ir_stmt *choice = ir_put_if(at, ir_lt(ir, ir_scale(ir, length_of(ir, b), a->least),
                                        ir_scale(ir, length_of(ir, a), b->least)));
  ir_builder first = ir_build_body(at, choice);
  ir_builder second = ir_build_otherwise(at, choice);
  put_halving(s, &first, a);
  put_halving(s, &second, b);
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
  ir_expr *is_large = ir_or(ir, can_halve(ir, rows), can_halve(ir, along));
  ir_stmt *choice = ir_put_if(&each, ir_and(ir, ir_and(ir, has_work, is_large), irregular));
  ir_builder halving = ir_build_body(at, choice);
  put_halving_of_longer(&s, &halving, rows, along);
  ir_builder whole = ir_build_otherwise(at, choice);
  ir_builder work = ir_build_body(at, ir_put_if(&whole, has_work));
  put_next(&s, &whole);
  return work;
}

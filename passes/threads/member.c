/* What each thread does for a shared loop: reads the caller's record, finds its own memory, and
   runs pieces of the loop until none is left. */
#include "passes/threads/shared_loop.h"
#include "passes/threads/team.h"

enum {
  BUFFER_ALIGNMENT = 64
};

typedef struct {
  const shared_loop *s;
  ir_context *ir;
  ir_builder at;
  ir_expr *record;
  ir_expr *self;
  ir_expr **captures;
  ir_expr **folds;    /* as shared_loop_put_call takes them */
  ir_rewriter values; /* from the caller's variables to the captures */
} member_writer;

ir_expr *record_number_address(ir_context *ir, ir_expr *record, int which) {
  return ir_offset(ir, record, TEAM_BYTES + which * (int64_t)sizeof(int64_t));
}

static ir_type stored_type(ir_type type) {
  return type.kind == IR_BOOL ? ir_unsigned(8) : type;
}

void record_put(const ir_builder *at, ir_expr *address, ir_expr *value) {
  ir_put_store(at, address, ir_convert(at->ir, stored_type(value->type), value));
}

static ir_expr *record_number(const member_writer *w, int which) {
  return ir_load(w->ir, ir_index(), record_number_address(w->ir, w->record, which));
}

static void read_captures(member_writer *w) {
  ir_context *ir = w->ir;
  w->captures = arena_array(ir_arena(ir), ir_expr *, w->s->captures.count);
  for (int i = 0; i < w->s->captures.count; i++) {
    const capture *c = &w->s->captures.items[i];
    ir_expr *stored = ir_load(ir, stored_type(c->var->type), ir_offset(ir, w->record, c->offset));
    w->captures[i] = ir_put_let(&w->at, c->var->name, ir_convert(ir, c->var->type, stored));
    ir_rewriter_bind(&w->values, c->var, w->captures[i]);
  }
}

/* Lays the private buffers out, and returns their bytes. Given `memory`, it points them there. */
static ir_expr *place_buffers(member_writer *w, const ir_builder *at, ir_expr *memory) {
  ir_context *ir = w->ir;
  ir_expr *bytes = ir_number(ir, 0);
  list_each (each, w->s->loop->otherwise) {
    const ir_stmt *clause = *each;
    ir_expr *pointer = ir_rewrite(&w->values, ir_use(ir, clause->var));
    if (clause->kind != IR_DECLARE || !clause->value || pointer->var == clause->var)
      continue;
    if (memory)
      ir_put_assign(at, pointer->var, ir_add(ir, memory, bytes));
    ir_expr *own = ir_rewrite(&w->values, clause->value);
    bytes = ir_add(ir, bytes, ir_round_up(ir, own, BUFFER_ALIGNMENT));
  }
  return bytes;
}

static void put_joining(member_writer *w) {
  ir_context *ir = w->ir;
  ir_expr *joined = team_put_join(&w->at, w->record, w->self, place_buffers(w, NULL, NULL));
  ir_builder declined = ir_build_body(&w->at, ir_put_if(&w->at, ir_not(ir, joined)));
  ir_put_return(&declined, NULL);
  ir_expr *memory = team_memory(ir, w->self);
  ir_builder has_own = ir_build_body(&w->at, ir_put_if(&w->at, ir_convert(ir, ir_bool(), memory)));
  place_buffers(w, &has_own, memory);
}

static void prepare_folds(member_writer *w) {
  ir_context *ir = w->ir;
  ir_expr **next = w->folds = arena_array(ir_arena(ir), ir_expr *, 2 * w->s->folds.count);
  list_each (f, w->s->folds) {
    *next++ = ir_use(ir, ir_new_storage(ir, "partial", ir_type_bytes(f->clause->var->type)));
    *next++ =
        f->log ? log_put_new(&w->at, w->s, w->self, ir_offset(ir, w->record, f->offset)) : NULL;
  }
}

static void put_fold_end(const member_writer *w, const fold *f, ir_expr *const *own) {
  ir_context *ir = w->ir;
  if (f->log) {
    log_put_flush(&w->at, f, own[1]);
    return;
  }
  ir_type type = f->clause->var->type;
  ir_expr *total = ir_offset(ir, w->record, f->offset);
  team_put_await_turn(&w->at, w->self);
  ir_put_store(
      &w->at, total,
      ir_binary(ir, f->clause->reduce_op, ir_load(ir, type, own[0]), ir_load(ir, type, total)));
}

static void put_piece(const member_writer *w, ir_expr *piece) {
  ir_context *ir = w->ir;
  const shared_loop *s = w->s;
  ir_expr *span = record_number(w, RECORD_PIECE_SPAN);
  ir_expr *from = ir_add(ir, record_number(w, RECORD_LOWER), ir_mul(ir, piece, span));
  ir_expr *leading[] = {from, ir_min(ir, ir_add(ir, from, span), record_number(w, RECORD_UPPER)),
                        record_number(w, RECORD_INNER_THREADS), w->self};
  for (int i = 0; i < s->folds.count; i++)
    ir_put_store(&w->at, w->folds[2 * i], s->folds.items[i].clause->value);
  shared_loop_put_call(&w->at, s, leading, w->captures, w->folds);
  for (int i = 0; i < s->folds.count; i++)
    put_fold_end(w, &s->folds.items[i], w->folds + 2 * i);
}

ir_function *member_create(const shared_loop *s) {
  ir_context *ir = s->ir;
  ir_function *member = ir_new_function(ir, "team_member", ir_void(), s->loop->location);
  member_writer w = {.s = s,
                     .ir = ir,
                     .at = ir_build_function(ir, member),
                     .record = ir_use(ir, ir_add_parameter(ir, member, "record", ir_pointer(ir))),
                     .self = ir_use(ir, ir_new_storage(ir, "self", MEMBER_BYTES)),
                     .values = ir_rewriter_create(ir)};
  team_put_arrival(&w.at, w.record);
  read_captures(&w);
  put_joining(&w);
  prepare_folds(&w);
  ir_builder outer = w.at;
  w.at = ir_build_body(&outer, ir_put(&outer, IR_LOOP));
  ir_expr *piece = team_put_claim(&w.at, w.self);
  ir_put_break_if(&w.at, ir_lt(ir, piece, ir_number(ir, 0)));
  put_piece(&w, piece);
  team_put_leave(&outer, w.self);
  return member;
}

/* Polyphase storage. When a window hops by several items, the same item of neighbouring firings is
   strided, and a vector loop would shuffle it anew for every tap. So a tile of the stream is first
   dealt into rows, one for each position in a hop, where every tap reads consecutive items. Array
   results are written to rows in the same way, and interleaved afterwards. */
#include "passes/ir/walk.h"
#include "passes/nodes/writer.h"
#include "passes/pipeline/pipeline.h"

enum {
  LONGEST_TILE = 512,
  SHORTEST_TILE = 128,
  MOST_ROWS = 32,
  SCRATCH_BYTES = 32 * 1024, /* for all rows: they are on the stack, and should stay in the cache */
  ROW_ALIGNMENT = 64
};

/* Follows the pointers into one token as offsets from its start. */
typedef struct {
  ir_context *ir;
  const array_token *token;
  table offsets; /* the index variable of each pointer variable */
  token_rows rows;
  ir_expr *firing;
} tracker;

/* Null unless the pointer leads into the token. */
static ir_expr *offset_of(const tracker *t, const ir_expr *pointer) {
  if (pointer->op == IR_VARIABLE && pointer->var == t->token->address)
    return ir_number(t->ir, 0);
  if (pointer->op == IR_VARIABLE)
    return table_get(&t->offsets, pointer->var)
               ? ir_use(t->ir, table_get(&t->offsets, pointer->var))
               : NULL;
  bool adds = pointer->op == IR_ADD && pointer->type.kind == IR_POINTER;
  ir_expr *base = adds ? offset_of(t, pointer->operands[0]) : NULL;
  return base ? ir_binary_no_wrap(t->ir, IR_ADD, base, pointer->operands[1]) : NULL;
}

/* Returns false if a pointer leads into the token only some of the time. */
static bool find_pointers(tracker *t, const ir_block *statements) {
  for (bool grew = true; grew;) {
    grew = false;
    list_each (each, *statements) {
      const ir_stmt *s = *each;
      if (s->kind != IR_ASSIGN || table_get(&t->offsets, s->var) || !offset_of(t, s->value))
        continue;
      table_put(&t->offsets, s->var, ir_new_var(t->ir, "offset", ir_index()));
      grew = true;
    }
  }
  list_each (s, *statements)
    if ((*s)->kind == IR_ASSIGN && table_get(&t->offsets, (*s)->var) && !offset_of(t, (*s)->value))
      return false;
  return true;
}

static bool note_access(tracker *t, const ir_expr *address, ir_type type) {
  if (!offset_of(t, address))
    return true;
  if (t->rows.item.kind == IR_VOID)
    t->rows.item = type;
  return type.kind != IR_OPAQUE && ir_type_bytes(type) == ir_type_bytes(t->rows.item);
}

/* Whether every access is to an item of one size, which is then the rows' item. */
static bool find_item(tracker *t, const ir_block *body, const ir_block *statements) {
  bool alike = true;
  ir_expr_list parts = ir_block_parts(t->ir, body);
  list_each (part, parts)
    alike &= (*part)->op != IR_LOAD || note_access(t, (*part)->operands[0], (*part)->type);
  list_each (s, *statements)
    alike &= (*s)->kind != IR_STORE || note_access(t, (*s)->address, (*s)->value->type);
  return alike && t->rows.item.kind != IR_VOID &&
         t->token->type.alignment % ir_type_bytes(t->rows.item) == 0;
}

/* Where the item that `address` leads to lies in the rows. */
static ir_expr *in_rows(const tracker *t, ir_expr *address) {
  ir_context *ir = t->ir;
  ir_expr *offset = offset_of(t, address);
  if (!offset)
    return address;
  int64_t bytes = ir_type_bytes(t->rows.item);
  ir_expr *item = ir_binary(ir, IR_FLOOR_DIV, offset, ir_number(ir, bytes));
  ir_expr *hops = t->token->written
                      ? ir_number(ir, 0)
                      : ir_binary(ir, IR_FLOOR_DIV, item, ir_number(ir, t->rows.count));
  ir_expr *row = ir_sub(ir, item, ir_scale(ir, hops, t->rows.count));
  return ir_add(ir, t->rows.scratch,
                ir_add(ir, ir_scale(ir, row, t->rows.pitch),
                       ir_scale(ir, ir_add(ir, hops, t->firing), bytes)));
}

static ir_expr *redirect_load(void *data, ir_expr *e) {
  const tracker *t = data;
  if (e->op != IR_LOAD || !offset_of(t, e->operands[0]))
    return e;
  ir_expr moved = *e;
  ir_expr *address = in_rows(t, e->operands[0]);
  moved.operands = &address;
  return ir_make(t->ir, &moved);
}

/* Returns false, with the loop as it was, if a pointer into the token is used in any other way. */
static bool redirect(tracker *t, ir_stmt *loop) {
  ir_rewriter rewriter = ir_rewriter_create(t->ir);
  rewriter.visit = redirect_load;
  rewriter.data = t;
  ir_block body = ir_rewrite_block(&rewriter, &loop->body);
  ir_block statements = ir_all_stmts(t->ir, &body);
  list_each (each, statements) {
    ir_stmt *s = *each;
    if (s->kind == IR_STORE) {
      s->address = in_rows(t, s->address);
    } else if (s->kind == IR_ASSIGN && table_get(&t->offsets, s->var)) {
      s->value = offset_of(t, s->value);
      s->var = table_get(&t->offsets, s->var);
    }
  }
  ir_expr_list parts = ir_block_parts(t->ir, &body);
  list_each (part, parts)
    if ((*part)->op == IR_VARIABLE && offset_of(t, *part))
      return false;
  loop->body = body;
  return true;
}

static int64_t pitch_for(const token_rows *rows, int64_t tile) {
  int64_t columns = tile + rows->of.type.bytes / rows->of.hop;
  return count_divide_up(columns * ir_type_bytes(rows->item), ROW_ALIGNMENT) * ROW_ALIGNMENT;
}

static bool is_worth_rows(const tracker *t) {
  int64_t bytes = ir_type_bytes(t->rows.item);
  const array_token *token = t->token;
  return token->hop % bytes == 0 && token->hop > bytes && token->hop <= MOST_ROWS * bytes &&
         (token->written || token->type.bytes >= 2 * token->hop);
}

static bool has_inner_loop(const ir_block *statements) {
  list_each (s, *statements)
    if ((*s)->kind == IR_LOOP || (*s)->kind == IR_FOR)
      return true;
  return false;
}

static int64_t choose_tile(const writer *w) {
  int64_t bytes_a_firing = 0;
  list_each (token, w->arrays)
    bytes_a_firing += token->hop;
  int64_t tile = LONGEST_TILE;
  while (tile > SHORTEST_TILE && tile * bytes_a_firing > SCRATCH_BYTES * 3 / 4)
    tile /= 2;
  return tile;
}

row_plan rows_rewrite(writer *w, ir_stmt *loop) {
  row_plan plan = {.tile = choose_tile(w)};
  int64_t spare = SCRATCH_BYTES;
  list_each (token, w->arrays) {
    tracker t = {w->ir, token, table_create(ir_arena(w->ir)), {.of = *token}, w->firing};
    ir_block statements = ir_all_stmts(w->ir, &loop->body);
    if (!has_inner_loop(&statements) || !find_pointers(&t, &statements) ||
        !find_item(&t, &loop->body, &statements) || !is_worth_rows(&t))
      continue;
    t.rows.count = token->hop / ir_type_bytes(t.rows.item);
    t.rows.pitch = pitch_for(&t.rows, plan.tile);
    int64_t bytes = t.rows.count * t.rows.pitch;
    ir_var *scratch = ir_new_var(w->ir, "rows", ir_pointer(w->ir));
    t.rows.scratch = ir_use(w->ir, scratch);
    if (bytes > spare || !redirect(&t, loop))
      continue;
    spare -= bytes;
    ir_put_assign(&w->outer, scratch, ir_use(w->ir, ir_new_storage(w->ir, "rows", bytes)));
    list_push(ir_arena(w->ir), plan.arrays, t.rows);
  }
  return plan;
}

/* Moves the first `items` items of one hop. */
static void move_column(const ir_builder *at, const token_rows *rows, ir_expr *stream,
                        ir_expr *scratch, ir_expr *column, int64_t items) {
  ir_context *ir = at->ir;
  int64_t bytes = ir_type_bytes(rows->item);
  for (int64_t row = 0; row < items; row++) {
    ir_expr *places[2] = {
        ir_add(ir, stream, ir_offset(ir, ir_scale(ir, column, rows->of.hop), row * bytes)),
        ir_add(ir, scratch, ir_offset(ir, ir_scale(ir, column, bytes), row * rows->pitch))};
    ir_expr load = {.op = IR_LOAD, .type = rows->item, .operand_count = 1};
    load.operands = &places[rows->of.written];
    load.access.alias_class = 1;
    ir_put_store(at, places[!rows->of.written], ir_make(ir, &load))->access.alias_class = 2;
  }
}

void rows_move(writer *w, const ir_builder *at, const token_rows *rows, ir_expr *first,
               ir_expr *count) {
  ir_context *ir = w->ir;
  const char *name = arena_format(ir_arena(ir), "%s.rows", w->net->name);
  ir_function *mover = ir_new_function(ir, name, ir_void(), at->location);
  ir_expr *stream = ir_use(ir, ir_add_parameter(ir, mover, "stream", ir_pointer(ir)));
  ir_expr *scratch = ir_use(ir, ir_add_parameter(ir, mover, "rows", ir_pointer(ir)));
  ir_expr *columns = ir_use(ir, ir_add_parameter(ir, mover, "columns", ir_index()));
  ir_builder top = ir_build_function(ir, mover);
  ir_stmt *loop = ir_put_for(&top, "column", ir_number(ir, 0), columns);
  loop->plan.vector = true;
  ir_builder body = ir_build_body(&top, loop);
  move_column(&body, rows, stream, scratch, ir_use(ir, loop->var), rows->count);
  move_column(&top, rows, stream, scratch, columns,
              rows->of.type.bytes % rows->of.hop / ir_type_bytes(rows->item));

  library_entry *shared = alike_find(w->tools, mover);
  if (!shared->rebuilt)
    shared->rebuilt = pipeline_finish(ir, mover, &shared->settings, &shared->outcome);
  ir_expr *arguments[] = {ir_add(ir, rows->of.first, ir_scale(ir, first, rows->of.hop)),
                          rows->scratch,
                          ir_offset(ir, count, rows->of.type.bytes / rows->of.hop - 1)};
  ir_put_eval(at, ir_call(ir, ir_void(), ir_callee_of_function(ir, shared->rebuilt),
                          COUNT_OF(arguments), arguments));
}

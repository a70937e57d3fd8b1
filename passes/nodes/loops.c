/* Writes each stage as a loop over a batch of firings. Token i of a reader is at an affine address,
   so the pipeline sees a filter as the two-deep nest that a user would have written. */
#include "passes/ir/walk.h"
#include "passes/nodes/writer.h"
#include "passes/pipeline/pipeline.h"

/* Where the tokens of a reader or a queue start. */
typedef struct {
  ir_expr *first;
  int64_t hop;
} stream_start;

typedef struct {
  writer w;
  ir_function *function;
  ir_var *pointers;
  ir_expr *count; /* of firings */
  LIST(stream_start) streams;
  ir_stmt *loop; /* not yet part of the function */
} batch;

static ir_expr *open_stream(batch *b, int slot, int64_t hop, const char *name) {
  ir_expr *first = writer_load_pointer(&b->w, b->pointers, slot, name);
  list_push(ir_arena(b->w.ir), b->streams, (stream_start){first, hop});
  return first;
}

static bool is_internal(const stage *whole, const view *reader) {
  return reader->tie == (whole->kind == STAGE_GROUP ? READER_IN_GROUP : READER_OF_ITSELF);
}

static void carry_back_to(writer *w, written_queue *q, int distance) {
  for (; q->depth < distance; q->depth++) {
    int back = q->depth + 1;
    q->carried[back] = ir_new_var(w->ir, "carried", q->of->type.scalar);
    if (back > 0)
      ir_put_assign(&w->outer, q->carried[back],
                    ir_load(w->ir, q->of->type.scalar,
                            ir_offset(w->ir, q->pointer, -back * q->of->type.bytes)));
  }
}

/* Returns the firing of each member, or of the stage itself, with all their streams opened. */
static firing *open_firings(batch *b, const stage *whole, int count, const ir_builder *body) {
  arena *memory = ir_arena(b->w.ir);
  firing *firings = arena_array(memory, firing, count);
  int slot = 0;
  for (int i = 0; i < count; i++) {
    const stage *s = whole->kind == STAGE_GROUP ? whole->members.items[i] : whole;
    firings[i] = (firing){s, arena_array(memory, ir_expr *, s->readers.count), body};
    for (int r = 0; r < s->readers.count; r++, slot++)
      if (!is_internal(whole, &s->readers.items[r]))
        firings[i].pointers[r] = open_stream(b, slot, s->readers.items[r].hop, "in");
  }
  if (whole->filled)
    list_push(memory, b->w.written,
              (written_queue){whole->filled, open_stream(b, slot, 0, "out"), {0}, -1});
  for (const firing *f = firings; f < firings + count; f++) {
    list_each (q, f->s->queues) {
      ir_expr *pointer = open_stream(b, slot++, (*q)->type.bytes, "out");
      list_push(memory, b->w.written, (written_queue){.of = *q, .pointer = pointer, .depth = -1});
    }
  }
  return firings;
}

static void write_firings(batch *b, const stage *whole, const ir_builder *body) {
  writer *w = &b->w;
  int count = whole->kind == STAGE_GROUP ? whole->members.count : 1;
  const firing *firings = open_firings(b, whole, count, body);
  for (const firing *f = firings; f < firings + count; f++)
    list_each (reader, f->s->readers)
      if (is_internal(whole, reader))
        carry_back_to(w, writer_find_queue(w, reader->from), writer_carried_distance(reader));
  for (const firing *f = firings; f < firings + count; f++)
    writer_fire(w, f);
  list_each (q, w->written)
    for (int back = q->depth; back > 0; back--)
      ir_put_assign(body, q->carried[back], ir_use(w->ir, q->carried[back - 1]));
}

/* One firing of this loop is a whole period of the stage's word. */
static void write_periods(batch *b, const stage *s, const ir_builder *body) {
  bool merges = s->kind == STAGE_MERGE;
  token_type type = s->queues.items[0]->type;
  int64_t length = s->w->period_length;
  int64_t taken[2] = {merges ? s->w->period_weight : length, length - s->w->period_weight};
  int64_t given = merges ? length : s->w->period_weight;
  ir_expr *in[2] = {NULL, NULL};
  for (int side = 0; side <= merges; side++)
    in[side] = open_stream(b, side, taken[side] * s->readers.items[side].hop, "in");
  ir_expr *out = open_stream(b, s->readers.count, given * type.bytes, "out");

  int64_t seen[2] = {0, 0};
  for (int64_t letter = 0, made = 0; letter < length; letter++) {
    bool one = word_cursor_at(s->w, s->w->prefix_length + letter).letter == 1;
    int side = merges && !one;
    int64_t hop = s->readers.items[side].hop;
    ir_expr *from = writer_token_at(&b->w, in[side], taken[side] * hop, seen[side]++ * hop);
    if (merges || one)
      writer_move(body, writer_token_at(&b->w, out, given * type.bytes, made++ * type.bytes), from,
                  type);
  }
}

static void start_batch(batch *b, const stage *s) {
  ir_context *ir = b->w.ir;
  const char *name = arena_format(ir_arena(ir), "%s.stage%d", b->w.net->name, s->index);
  b->function = ir_new_function(ir, name, ir_void(), s->location);
  b->pointers = ir_add_parameter(ir, b->function, "pointers", ir_pointer(ir));
  writer_start(&b->w, b->function, ir_add_parameter(ir, b->function, "arguments", ir_pointer(ir)));
  b->count = ir_use(ir, ir_add_parameter(ir, b->function, "firings", ir_index()));

  ir_builder around = {ir, arena_new(ir_arena(ir), ir_block), s->location};
  b->loop = ir_put_for(&around, "i", ir_number(ir, 0), b->count);
  ir_builder body = ir_build_body(&around, b->loop);
  b->w.firing = ir_use(ir, b->loop->var);
  if (s->w)
    write_periods(b, s, &body);
  else
    write_firings(b, s, &body);
}

static bool is_in_rows(const row_plan *rows, const ir_expr *first) {
  list_each (array, rows->arrays)
    if (array->of.first == first)
      return true;
  return false;
}

static void clear_queues(batch *b, const stage *s, const row_plan *rows) {
  list_each (q, b->w.written)
    if (s->clears && !is_in_rows(rows, q->pointer))
      writer_clear(&b->w.outer, q->pointer, ir_scale(b->w.ir, b->count, q->of->type.bytes));
}

ir_function *loops_build_plain(ir_context *ir, const network *net, const stage *s) {
  batch b = {.w = {.ir = ir, .net = net}};
  start_batch(&b, s);
  clear_queues(&b, s, &(row_plan){0});
  ir_append(&b.w.outer, b.loop);
  return b.function;
}

bool loops_can_gain(const stage *s) {
  return s->kind > STAGE_CONSTANT && s->kind != STAGE_NODE && !s->sequential;
}

/* Whether the loop takes `e` from outside: a variable that it never sets, or a global's address. */
static bool comes_from_outside(const ir_expr *e, const table *set_inside,
                               const table *used_outside) {
  if (e->op == IR_CALL)
    return e->operand_count == 0 && e->type.kind == IR_POINTER &&
           e->callee->effect == IR_EFFECT_NONE;
  if (e->op != IR_VARIABLE || table_get(set_inside, e->var))
    return false;
  return e->var->storage_bytes == 0 || table_get(used_outside, e);
}

/* Makes the loop a function of what it takes from outside, and lists those values. */
static ir_function *outline(ir_context *ir, const ir_function *around, const ir_block *loop,
                            ir_expr_list *values) {
  table set_inside = table_create(ir_arena(ir));
  table used_outside = table_create(ir_arena(ir));
  ir_block statements = ir_all_stmts(ir, loop);
  list_each (statement, statements)
    if ((*statement)->var)
      table_put(&set_inside, (*statement)->var, *statement);
  ir_expr_list outer_parts = ir_block_parts(ir, &around->body);
  list_each (part, outer_parts)
    table_put(&used_outside, *part, *part);

  const char *name = arena_format(ir_arena(ir), "%s.batch", around->name);
  ir_function *inner = ir_new_function(ir, name, ir_void(), around->location);
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_expr_list parts = ir_block_parts(ir, loop);
  list_each (part, parts) {
    if (!comes_from_outside(*part, &set_inside, &used_outside))
      continue;
    ir_var *parameter =
        ir_add_parameter(ir, inner, (*part)->var ? (*part)->var->name : "table", (*part)->type);
    table_put(&rewriter.done, *part, ir_use(ir, parameter));
    list_push(ir_arena(ir), *values, *part);
  }
  inner->body = ir_rewrite_block(&rewriter, loop);
  return inner;
}

/* Calls the loop for one tile after another, with the rows filled before and emptied after. */
static void call_by_tiles(batch *b, const stage *s, const row_plan *rows, ir_expr *call) {
  ir_context *ir = b->w.ir;
  ir_stmt *tiles = ir_put_for(&b->w.outer, "tile", ir_number(ir, 0), b->count);
  tiles->step = rows->tile;
  ir_builder at = ir_build_body(&b->w.outer, tiles);
  ir_expr *first = ir_use(ir, tiles->var);
  ir_expr *count =
      ir_put_let(&at, "count", ir_min(ir, ir_sub(ir, b->count, first), ir_number(ir, rows->tile)));
  list_each (array, rows->arrays) {
    if (!array->of.written)
      rows_move(&b->w, &at, array, first, count);
    else if (s->clears)
      writer_clear(&at, array->scratch, ir_number(ir, array->count * array->pitch));
  }
  ir_rewriter shifted = ir_rewriter_create(ir);
  ir_rewriter_bind(&shifted, b->count->var, count);
  list_each (stream, b->streams)
    ir_rewriter_bind(&shifted, stream->first->var,
                     ir_add(ir, stream->first, ir_scale(ir, first, stream->hop)));
  ir_put_eval(&at, ir_rewrite(&shifted, call));
  list_each (array, rows->arrays)
    if (array->of.written)
      rows_move(&b->w, &at, array, first, count);
}

static void lift_constants(batch *b, const row_plan *rows) {
  ir_expr_list streams = {0};
  list_each (stream, b->streams)
    list_push(ir_arena(b->w.ir), streams, stream->first);
  list_each (array, rows->arrays)
    list_push(ir_arena(b->w.ir), streams, array->scratch);
  alike_lift_constants(&b->w, b->loop, &streams);
}

static ir_function *rebuild(const loop_tools *tools, ir_function *loop, region_outcome *outcome) {
  library_entry *shared = alike_find(tools, loop);
  if (!shared->rebuilt && alike_is_full(tools->library)) {
    shared->outcome = (region_outcome){.verdict = REGION_NOT_ANALYSED,
                                       .refusal = {0, "the node has more than 80 different loops",
                                                   "move some stages to a node in another file"}};
  } else if (!shared->rebuilt) {
    /* A batch writes only tokens that nothing reads before it ends. */
    region whole = {.code = loop,
                    .clauses = {.noalias = true, .no_threads = true, .no_heap = true},
                    .generated = true,
                    .observe = tools->observe};
    shared->rebuilt = pipeline_optimise(tools->ir, &whole, &shared->settings, &shared->outcome);
  }
  *outcome = shared->outcome;
  return shared->rebuilt;
}

ir_function *loops_build_fast(const loop_tools *tools, const network *net, const stage *s,
                              region_outcome *outcome) {
  ir_context *ir = tools->ir;
  batch b = {.w = {.ir = ir, .net = net, .tools = tools}};
  start_batch(&b, s);
  if (b.w.refusal.cause) {
    *outcome = (region_outcome){.verdict = REGION_NOT_ANALYSED, .refusal = b.w.refusal};
    return NULL;
  }
  row_plan rows = rows_rewrite(&b.w, b.loop);
  if (tools->library->is_large)
    lift_constants(&b, &rows);
  ir_expr_list values = {0};
  ir_function *fast =
      rebuild(tools, outline(ir, b.function, &(ir_block){&b.loop, 1, 1}, &values), outcome);
  if (outcome->verdict != REGION_REBUILT)
    return NULL;

  clear_queues(&b, s, &rows);
  ir_expr *call =
      ir_call(ir, ir_void(), ir_callee_of_function(ir, fast), values.count, values.items);
  if (rows.arrays.count > 0)
    call_by_tiles(&b, s, &rows, call);
  else
    ir_put_eval(&b.w.outer, call);
  return b.function;
}

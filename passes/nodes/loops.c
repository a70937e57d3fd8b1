/* Writes each stage as a loop over a batch of firings. Token i of a reader is at an affine address,
   so the pipeline sees a filter as the two-deep nest that a user would have written. */
#include "passes/nodes/loops.h"

#include "passes/ir/walk.h"
#include "passes/pipeline/pipeline.h"

/* A delay of up to this many tokens in a feedback loop stays in registers. */
enum {
  MAX_CARRIED = 4
};

/* The newest tokens of a queue that its own loop reads: [0] is this firing's. */
typedef struct {
  const queue *of;
  ir_expr *pointer;
  ir_var *carried[MAX_CARRIED + 1];
  int depth; /* the oldest that is carried, or -1 */
} written_queue;

typedef struct {
  ir_context *ir;
  const network *net;
  const loop_tools *tools; /* null for the plain form */
  region_refusal refusal;
  ir_builder outer; /* what is the same for all firings */
  ir_var *pointers;
  ir_var *arguments;
  int next_pointer;
  ir_expr **uniform_values; /* for each wire, once computed */
  ir_expr **uniform_addresses;
  LIST(written_queue) written;
  ir_expr *firing;
} writer;

static bool is_scalar(token_type type) {
  return type.scalar.kind != IR_VOID;
}

/* The type in which a token can be moved whole, if there is one. */
static ir_type type_for_moves(token_type type) {
  bool fits = type.bytes == 1 || type.bytes == 2 || type.bytes == 4 || type.bytes == 8;
  return is_scalar(type) || !fits ? type.scalar : ir_unsigned(8 * (int)type.bytes);
}

static ir_expr *load_slot(writer *w, ir_var *table, int64_t index, const char *name) {
  ir_type pointer = ir_pointer(w->ir);
  ir_expr *slot = ir_offset(w->ir, ir_use(w->ir, table), index * ir_type_bytes(pointer));
  return ir_put_let(&w->outer, name, ir_load(w->ir, pointer, slot));
}

static ir_expr *token_at(writer *w, ir_expr *first, int64_t hop, int64_t offset) {
  return ir_add(w->ir, first, ir_offset(w->ir, ir_scale(w->ir, w->firing, hop), offset));
}

static ir_expr *call(writer *w, const ir_builder *at, const token_function *function,
                     const ir_expr_list *arguments, ir_type type) {
  ir_expr *result = NULL;
  ir_expr **wanted = function->returns_result ? &result : NULL;
  region_refusal refusal = {0};
  if (w->tools && w->tools->expand(at, function->host, arguments->items, wanted, &refusal))
    return wanted ? ir_convert(w->ir, type, result) : NULL;
  if (w->tools && at->block != w->outer.block)
    w->refusal = refusal;
  ir_callee model = {.name = function->name, .host = function->host, .effect = IR_EFFECT_ANY};
  result = ir_call(w->ir, wanted ? type : ir_void(), ir_intern_callee(w->ir, &model),
                   arguments->count, arguments->items);
  if (wanted)
    return ir_put_let(at, "token", result);
  ir_put_eval(at, result);
  return NULL;
}

static ir_expr *new_storage(writer *w, token_type type) {
  return ir_use(w->ir, ir_new_storage(w->ir, "value", type.bytes));
}

static ir_expr *uniform(writer *w, int of_wire, bool by_value);

static void clear(writer *w, ir_expr *address, int64_t bytes) {
  ir_expr *arguments[] = {address, ir_integer(w->ir, ir_signed(32), 0), ir_number(w->ir, bytes)};
  ir_put_eval(&w->outer, ir_call(w->ir, ir_void(), ir_callee_of_builtin(w->ir, IR_BUILTIN_MEMSET),
                                 COUNT_OF(arguments), arguments));
}

static void compute_uniform(writer *w, int of_wire) {
  const operation *op = network_definition(w->net, of_wire);
  if (op->kind == OP_PARAMETER) {
    w->uniform_addresses[of_wire] = load_slot(w, w->arguments, op->count, "argument");
    return;
  }
  ir_expr_list arguments = {0};
  for (int i = 0; i < op->operands.count; i++) {
    ir_expr *argument = uniform(w, op->operands.items[i], op->function->by_value[i]);
    list_push(ir_arena(w->ir), arguments, argument);
  }
  if (!op->function->returns_result) {
    list_each (result, op->results) {
      token_type type = w->net->wires.items[*result].type;
      w->uniform_addresses[*result] = new_storage(w, type);
      list_push(ir_arena(w->ir), arguments, w->uniform_addresses[*result]);
      if (op->function->needs_clearing)
        clear(w, list_last(arguments), type.bytes);
    }
  }
  w->uniform_values[of_wire] =
      call(w, &w->outer, op->function, &arguments, w->net->wires.items[of_wire].type.scalar);
}

/* The value or the address of a uniform wire. */
static ir_expr *uniform(writer *w, int of_wire, bool by_value) {
  of_wire = network_origin(w->net, of_wire);
  const wire *source = &w->net->wires.items[of_wire];
  ir_expr **value = &w->uniform_values[of_wire];
  ir_expr **address = &w->uniform_addresses[of_wire];
  if (!*value && !*address)
    compute_uniform(w, of_wire);
  if (by_value && !*value)
    *value = ir_put_let(&w->outer, source->name ? source->name : "value",
                        ir_load(w->ir, source->type.scalar, *address));
  if (!by_value && !*address) {
    *address = new_storage(w, source->type);
    ir_put_store(&w->outer, *address, *value);
  }
  return by_value ? *value : *address;
}

static written_queue *find_written(const writer *w, const queue *q) {
  written_queue *found = w->written.items;
  while (found->of != q)
    found++;
  return found;
}

/* How many firings ago a reader's token was written, if it can be carried; else -1. */
static int carried_distance(const view *reader) {
  int64_t step = reader->from->type.bytes;
  bool fits = is_scalar(reader->from->type) && reader->size == step && reader->start % step == 0;
  return fits && -reader->start <= MAX_CARRIED * step ? (int)(-reader->start / step) : -1;
}

/* `pointer` is null for a reader of a queue that the same loop writes. */
static ir_expr *read_token(writer *w, const view *reader, ir_expr *pointer, ir_type type) {
  ir_expr *address = pointer ? token_at(w, pointer, reader->hop, 0) : NULL;
  if (!pointer) {
    const written_queue *source = find_written(w, reader->from);
    int distance = carried_distance(reader);
    if (distance >= 0 && ir_same_type(type, reader->from->type.scalar))
      return ir_use(w->ir, source->carried[distance]);
    address = token_at(w, source->pointer, reader->hop, reader->start);
  }
  return type.kind == IR_VOID ? address : ir_load(w->ir, type, address);
}

static void move_bytes(writer *w, const ir_builder *at, ir_expr *to, ir_expr *from,
                       token_type type) {
  if (type_for_moves(type).kind != IR_VOID) {
    ir_put_store(at, to, ir_load(w->ir, type_for_moves(type), from));
    return;
  }
  ir_expr *arguments[] = {to, from, ir_number(w->ir, type.bytes)};
  ir_put_eval(at, ir_call(w->ir, ir_void(), ir_callee_of_builtin(w->ir, IR_BUILTIN_MEMMOVE),
                          COUNT_OF(arguments), arguments));
}

/* One stage within the loop, with the pointer of each of its readers. */
typedef struct {
  const stage *s;
  ir_expr **pointers;
  const ir_builder *at;
} firing;

static ir_expr *apply(writer *w, const firing *f, int index, ir_type type);

static ir_expr *operand_of(writer *w, const firing *f, const token_source *source, bool by_value) {
  if (source->kind == FROM_UNIFORM)
    return uniform(w, source->index, by_value);
  if (source->kind == FROM_APPLICATION)
    return apply(w, f, source->index, source->type.scalar);
  return read_token(w, &f->s->readers.items[source->index], f->pointers[source->index],
                    by_value ? source->type.scalar : ir_void());
}

static ir_expr *next_token_of(writer *w, const queue *q) {
  return token_at(w, find_written(w, q)->pointer, q->type.bytes, 0);
}

/* Returns the result if that is a value; otherwise it has been written to the queues. */
static ir_expr *apply(writer *w, const firing *f, int index, ir_type type) {
  const application *applied = &f->s->applications.items[index];
  ir_expr_list arguments = {0};
  for (int i = 0; i < applied->operands.count; i++) {
    ir_expr *argument =
        operand_of(w, f, &applied->operands.items[i], applied->function->by_value[i]);
    list_push(ir_arena(w->ir), arguments, argument);
  }
  if (!applied->function->returns_result)
    list_each (q, f->s->queues)
      list_push(ir_arena(w->ir), arguments, next_token_of(w, *q));
  return call(w, f->at, applied->function, &arguments, type);
}

static void fire(writer *w, const firing *f) {
  const application *last = &f->s->applications.items[0];
  const queue *first = f->s->queues.count > 0 ? f->s->queues.items[0] : NULL;
  ir_expr *value = NULL;
  if (last->function) {
    value = apply(w, f, 0, first ? first->type.scalar : ir_void());
  } else {
    const token_source *source = &last->operands.items[0];
    ir_expr *to = token_at(w, w->written.items[0].pointer, source->type.bytes, 0);
    move_bytes(w, f->at, first ? next_token_of(w, first) : to, operand_of(w, f, source, false),
               source->type);
  }
  list_each (q, f->s->queues) {
    const written_queue *out = find_written(w, *q);
    ir_expr *token = value;
    if (token)
      ir_put_store(f->at, next_token_of(w, *q), token);
    if (out->depth >= 0)
      ir_put_assign(f->at, out->carried[0],
                    token ? token : ir_load(w->ir, (*q)->type.scalar, next_token_of(w, *q)));
  }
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

static void write_firings(writer *w, const stage *whole, const ir_builder *body) {
  arena *memory = ir_arena(w->ir);
  int count = whole->kind == STAGE_GROUP ? whole->members.count : 1;
  firing *firings = arena_array(memory, firing, count);
  for (int i = 0; i < count; i++) {
    const stage *s = whole->kind == STAGE_GROUP ? whole->members.items[i] : whole;
    firings[i] = (firing){s, arena_array(memory, ir_expr *, s->readers.count), body};
    for (int r = 0; r < s->readers.count; r++, w->next_pointer++)
      if (!is_internal(whole, &s->readers.items[r]))
        firings[i].pointers[r] = load_slot(w, w->pointers, w->next_pointer, "in");
  }
  if (whole->filled)
    list_push(memory, w->written, (written_queue){.pointer = load_slot(w, w->pointers, 0, "out")});
  for (const firing *f = firings; f < firings + count; f++) {
    list_each (q, f->s->queues) {
      ir_expr *pointer = load_slot(w, w->pointers, w->next_pointer++, "out");
      list_push(memory, w->written, (written_queue){.of = *q, .pointer = pointer, .depth = -1});
    }
  }
  for (const firing *f = firings; f < firings + count; f++)
    list_each (reader, f->s->readers)
      if (is_internal(whole, reader))
        carry_back_to(w, find_written(w, reader->from), carried_distance(reader));

  for (const firing *f = firings; f < firings + count; f++)
    fire(w, f);
  list_each (q, w->written)
    for (int back = q->depth; back > 0; back--)
      ir_put_assign(body, q->carried[back], ir_use(w->ir, q->carried[back - 1]));
}

/* One firing of this loop is a whole period of the stage's word. */
static void write_periods(writer *w, const stage *s, const ir_builder *body) {
  bool merges = s->kind == STAGE_MERGE;
  ir_expr *in[2] = {load_slot(w, w->pointers, 0, "in"), NULL};
  if (merges)
    in[1] = load_slot(w, w->pointers, 1, "in");
  ir_expr *out = load_slot(w, w->pointers, s->readers.count, "out");
  token_type type = s->queues.items[0]->type;
  int64_t length = s->w->period_length;
  int64_t taken[2] = {merges ? s->w->period_weight : length, length - s->w->period_weight};
  int64_t given = merges ? length : s->w->period_weight;

  int64_t seen[2] = {0, 0};
  for (int64_t letter = 0, made = 0; letter < length; letter++) {
    bool one = word_cursor_at(s->w, s->w->prefix_length + letter).letter == 1;
    int side = merges && !one;
    int64_t hop = s->readers.items[side].hop;
    ir_expr *from = token_at(w, in[side], taken[side] * hop, seen[side]++ * hop);
    if (merges || one)
      move_bytes(w, body, token_at(w, out, given * type.bytes, made++ * type.bytes), from, type);
  }
}

/* Returns the function with all that precedes its loop, which is left in `loop`. */
static ir_function *start_function(writer *w, const stage *s, ir_block *loop) {
  ir_context *ir = w->ir;
  const char *name = arena_format(ir_arena(ir), "%s.stage%d", w->net->name, s->index);
  ir_function *function = ir_new_function(ir, name, ir_void(), s->location);
  w->pointers = ir_add_parameter(ir, function, "pointers", ir_pointer(ir));
  w->arguments = ir_add_parameter(ir, function, "arguments", ir_pointer(ir));
  ir_expr *count = ir_use(ir, ir_add_parameter(ir, function, "firings", ir_index()));
  w->outer = ir_build_function(ir, function);
  w->uniform_values = arena_array(ir_arena(ir), ir_expr *, w->net->wires.count);
  w->uniform_addresses = arena_array(ir_arena(ir), ir_expr *, w->net->wires.count);

  ir_builder around = {ir, loop, s->location};
  ir_stmt *statement = ir_put_for(&around, "i", ir_number(ir, 0), count);
  ir_builder body = ir_build_body(&around, statement);
  w->firing = ir_use(ir, statement->var);
  if (s->w)
    write_periods(w, s, &body);
  else
    write_firings(w, s, &body);
  return function;
}

ir_function *loops_build_plain(ir_context *ir, const network *net, const stage *s) {
  writer w = {.ir = ir, .net = net};
  ir_block loop = {0};
  ir_function *function = start_function(&w, s, &loop);
  ir_append(&w.outer, loop.items[0]);
  return function;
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
static ir_function *outline(writer *w, const ir_function *around, const ir_block *loop,
                            ir_expr_list *values) {
  ir_context *ir = w->ir;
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
  ir_function *batch = ir_new_function(ir, name, ir_void(), around->location);
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_expr_list parts = ir_block_parts(ir, loop);
  list_each (part, parts) {
    if (!comes_from_outside(*part, &set_inside, &used_outside))
      continue;
    ir_var *parameter =
        ir_add_parameter(ir, batch, (*part)->var ? (*part)->var->name : "table", (*part)->type);
    table_put(&rewriter.done, *part, ir_use(ir, parameter));
    list_push(ir_arena(ir), *values, *part);
  }
  batch->body = ir_rewrite_block(&rewriter, loop);
  return batch;
}

ir_function *loops_build_fast(const loop_tools *tools, const network *net, const stage *s,
                              region_outcome *outcome) {
  ir_context *ir = tools->ir;
  writer w = {.ir = ir, .net = net, .tools = tools};
  ir_block loop = {0};
  ir_function *function = start_function(&w, s, &loop);
  if (w.refusal.cause) {
    *outcome = (region_outcome){.verdict = REGION_NOT_ANALYSED, .refusal = w.refusal};
    return NULL;
  }
  /* A batch writes only tokens that nothing reads before it ends. */
  region batch = {.clauses = {.noalias = true, .no_threads = true, .no_heap = true},
                  .generated = true};
  ir_expr_list values = {0};
  batch.code = outline(&w, function, &loop, &values);
  ir_function *fast = pipeline_optimise(ir, &batch, tools->settings, outcome);
  if (outcome->verdict != REGION_REBUILT)
    return NULL;
  ir_put_eval(&w.outer,
              ir_call(ir, ir_void(), ir_callee_of_function(ir, fast), values.count, values.items));
  return function;
}

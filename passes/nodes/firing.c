/* One firing of a stage: its operands, its token functions and its results. */
#include "passes/nodes/writer.h"

void writer_start(writer *w, ir_function *function, ir_var *arguments) {
  w->outer = ir_build_function(w->ir, function);
  w->arguments = arguments;
  w->uniform_values = arena_array(ir_arena(w->ir), ir_expr *, w->net->wires.count);
  w->uniform_addresses = arena_array(ir_arena(w->ir), ir_expr *, w->net->wires.count);
}

static bool is_scalar(token_type type) {
  return type.scalar.kind != IR_VOID;
}

/* The type in which a token can be moved whole, if there is one. */
static ir_type type_for_moves(token_type type) {
  bool fits = type.bytes == 1 || type.bytes == 2 || type.bytes == 4 || type.bytes == 8;
  return is_scalar(type) || !fits ? type.scalar : ir_unsigned(8 * (int)type.bytes);
}

ir_expr *writer_load_pointer(writer *w, ir_var *table, int64_t index, const char *name) {
  ir_type pointer = ir_pointer(w->ir);
  ir_expr *slot = ir_offset(w->ir, ir_use(w->ir, table), index * ir_type_bytes(pointer));
  return ir_put_let(&w->outer, name, ir_load(w->ir, pointer, slot));
}

ir_expr *writer_token_at(writer *w, ir_expr *first, int64_t hop, int64_t offset) {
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

void writer_clear(const ir_builder *at, ir_expr *address, ir_expr *bytes) {
  ir_expr *arguments[] = {address, ir_integer(at->ir, ir_signed(32), 0), bytes};
  ir_put_eval(at, ir_call(at->ir, ir_void(), ir_callee_of_builtin(at->ir, IR_BUILTIN_MEMSET),
                          COUNT_OF(arguments), arguments));
}

static void compute_uniform(writer *w, int of_wire) {
  const operation *op = network_definition(w->net, of_wire);
  if (op->kind == OP_PARAMETER) {
    w->uniform_addresses[of_wire] = writer_load_pointer(w, w->arguments, op->count, "argument");
    return;
  }
  ir_expr_list arguments = {0};
  for (int i = 0; i < op->operands.count; i++) {
    ir_expr *argument = writer_uniform(w, op->operands.items[i], op->function->by_value[i]);
    list_push(ir_arena(w->ir), arguments, argument);
  }
  if (!op->function->returns_result) {
    list_each (result, op->results) {
      token_type type = w->net->wires.items[*result].type;
      w->uniform_addresses[*result] = new_storage(w, type);
      list_push(ir_arena(w->ir), arguments, w->uniform_addresses[*result]);
      if (op->function->needs_clearing)
        writer_clear(&w->outer, list_last(arguments), ir_number(w->ir, type.bytes));
    }
  }
  w->uniform_values[of_wire] =
      call(w, &w->outer, op->function, &arguments, w->net->wires.items[of_wire].type.scalar);
}

ir_expr *writer_uniform(writer *w, int of_wire, bool by_value) {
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

written_queue *writer_find_queue(const writer *w, const queue *q) {
  written_queue *found = w->written.items;
  while (found->of != q)
    found++;
  return found;
}

int writer_carried_distance(const view *reader) {
  int64_t step = reader->from->type.bytes;
  bool fits = is_scalar(reader->from->type) && reader->size == step && reader->start % step == 0;
  return fits && -reader->start <= MAX_CARRIED * step ? (int)(-reader->start / step) : -1;
}

/* `pointer` is null for a reader of a queue that the same loop writes. */
static ir_expr *read_token(writer *w, const view *reader, ir_expr *pointer, ir_type type) {
  ir_expr *address = pointer ? writer_token_at(w, pointer, reader->hop, 0) : NULL;
  if (!pointer) {
    const written_queue *source = writer_find_queue(w, reader->from);
    int distance = writer_carried_distance(reader);
    if (distance >= 0 && ir_same_type(type, reader->from->type.scalar))
      return ir_use(w->ir, source->carried[distance]);
    address = writer_token_at(w, source->pointer, reader->hop, reader->start);
  }
  return type.kind == IR_VOID ? address : ir_load(w->ir, type, address);
}

void writer_move(const ir_builder *at, ir_expr *to, ir_expr *from, token_type type) {
  if (type_for_moves(type).kind != IR_VOID) {
    ir_put_store(at, to, ir_load(at->ir, type_for_moves(type), from));
    return;
  }
  ir_expr *arguments[] = {to, from, ir_number(at->ir, type.bytes)};
  ir_put_eval(at, ir_call(at->ir, ir_void(), ir_callee_of_builtin(at->ir, IR_BUILTIN_MEMMOVE),
                          COUNT_OF(arguments), arguments));
}

static ir_expr *apply(writer *w, const firing *f, int index, ir_type type);

/* Notes a token that is passed by its address, so that it can be moved into rows. */
static ir_expr *noted(writer *w, const firing *f, array_token token) {
  ir_expr *address = ir_put_let(f->at, "token", writer_token_at(w, token.first, token.hop, 0));
  token.address = address->var;
  if (token.address)
    list_push(ir_arena(w->ir), w->arrays, token);
  return address;
}

static ir_expr *operand_of(writer *w, const firing *f, const token_source *source, bool by_value) {
  if (source->kind == FROM_UNIFORM)
    return writer_uniform(w, source->index, by_value);
  if (source->kind == FROM_APPLICATION)
    return apply(w, f, source->index, source->type.scalar);
  const view *reader = &f->s->readers.items[source->index];
  ir_expr *first = f->pointers[source->index];
  if (first && !by_value)
    return noted(w, f, (array_token){NULL, first, reader->hop, source->type, false});
  return read_token(w, reader, first, by_value ? source->type.scalar : ir_void());
}

static ir_expr *next_token_of(writer *w, const queue *q) {
  return writer_token_at(w, writer_find_queue(w, q)->pointer, q->type.bytes, 0);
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
  for (int i = 0; i < f->s->queues.count && !applied->function->returns_result; i++) {
    const queue *q = f->s->queues.items[i];
    array_token result = {NULL, writer_find_queue(w, q)->pointer, q->type.bytes, q->type, true};
    list_push(ir_arena(w->ir), arguments, noted(w, f, result));
  }
  return call(w, f->at, applied->function, &arguments, type);
}

void writer_fire(writer *w, const firing *f) {
  const application *last = &f->s->applications.items[0];
  ir_expr *value = NULL;
  if (last->function) {
    bool returns = last->function->returns_result;
    value = apply(w, f, 0, returns ? f->s->queues.items[0]->type.scalar : ir_void());
  } else {
    const token_source *source = &last->operands.items[0];
    const queue *q = f->s->filled ? f->s->filled : f->s->queues.items[0];
    ir_expr *to = writer_token_at(w, writer_find_queue(w, q)->pointer, source->type.bytes, 0);
    writer_move(f->at, to, operand_of(w, f, source, false), source->type);
  }
  list_each (q, f->s->queues) {
    const written_queue *out = writer_find_queue(w, *q);
    ir_expr *token = value;
    if (token)
      ir_put_store(f->at, next_token_of(w, *q), token);
    if (out->depth >= 0)
      ir_put_assign(f->at, out->carried[0],
                    token ? token : ir_load(w->ir, (*q)->type.scalar, next_token_of(w, *q)));
  }
}

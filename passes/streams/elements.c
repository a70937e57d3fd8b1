/* Writes the work for one position: reads pieces of elements through the maps, and puts in the
   bodies of the kernels that make them. */
#include "passes/streams/writer.h"

#include <string.h>

enum {
  MOST_COPIED_PIECES = 256,
  /* The widest piece in which a struct is copied. */
  STRUCT_PIECE_BYTES = 4
};

/* As in the runtime: folds a position's indices into the key of sclk_random. */
static const uint64_t key_multiplier = UINT64_C(0x9E3779B97F4A7C15);

/* Part of an element. */
typedef struct {
  int64_t offset;
  ir_type type;
} piece;

static ir_expr *read_piece(chain_writer *w, const flow *f, const position *where, piece p);
static const instance *instantiate(chain_writer *w, const stage *s, const position *where);

static ir_expr *refuse_piece(chain_writer *w, const flow *f, ir_type type) {
  w->obstacle =
      arena_format(ir_arena(w->ir), "the elements of '%s' are used in pieces that differ", f->name);
  return ir_undefined(w->ir, type);
}

/* ---- Memory */

ir_expr *load_in_class(ir_context *ir, ir_type type, ir_expr *address, int alias_class) {
  ir_expr model = *ir_load(ir, type, address);
  model.access.alias_class = alias_class;
  return ir_make(ir, &model);
}

ir_stmt *store_in_class(const ir_builder *at, ir_expr *address, ir_expr *value, int alias_class) {
  ir_stmt *store = ir_put_store(at, address, value);
  store->access.alias_class = alias_class;
  return store;
}

static bool is_within_item(const flow *f, piece p) {
  return p.offset >= 0 && p.offset < flow_element_bytes(f) &&
         p.offset % f->item_bytes + ir_type_bytes(p.type) <= f->item_bytes;
}

ir_expr *piece_address(chain_writer *w, const flow *memory, const position *where, int64_t offset,
                       ir_type type) {
  ir_context *ir = w->ir;
  if (!is_within_item(memory, (piece){offset, type}))
    refuse_piece(w, memory, type);
  ir_expr *address = ir_offset(ir, memory->address, offset % memory->item_bytes);
  int64_t item = offset / memory->item_bytes;
  for (int d = memory->item_rank; d-- > 0; item /= memory->item_shape[d])
    address = ir_add(ir, address,
                     ir_scale(ir, memory->stride[memory->rank + d], item % memory->item_shape[d]));
  for (int d = 0; d < memory->rank; d++)
    address = ir_add(ir, address, ir_mul(ir, where->at[d], memory->stride[d]));
  return address;
}

static ir_expr *read_memory(chain_writer *w, const flow *f, const position *where, piece p) {
  int alias_class = CLASS_READ_ONLY;
  list_each (access, w->plan->accesses)
    if (access->memory == f && access->is_pointwise)
      alias_class = CLASS_IN_STEP;
  return load_in_class(w->ir, p.type, piece_address(w, f, where, p.offset, p.type), alias_class);
}

/* ---- Kernels' outputs */

static ir_expr *zero_of(chain_writer *w, const flow *f, ir_type type) {
  if (type.kind == IR_OPAQUE)
    return refuse_piece(w, f, type);
  return type.kind == IR_FLOAT ? ir_real(w->ir, type, 0) : ir_integer(w->ir, type, 0);
}

static ir_expr *read_output(chain_writer *w, const flow *f, const position *where, piece p) {
  const stage *s = f->producer;
  const kernel_body *body = s->step->body;
  list_each (cell, body->cells) {
    if (cell->slot != f->parameter || !cell->after ||
        cell->offset >= p.offset + ir_type_bytes(p.type) ||
        p.offset >= cell->offset + ir_type_bytes(cell->type))
      continue;
    bool has_bits = cell->type.kind != IR_OPAQUE && p.type.kind != IR_OPAQUE;
    if (cell->offset != p.offset ||
        !(has_bits ? cell->type.bits == p.type.bits : ir_same_type(cell->type, p.type)))
      return refuse_piece(w, f, p.type);
    const stage_plan *placed = &w->plan->stages[s->number];
    if (placed->place == PLACE_RECOMPUTED || placed->phase == w->phase)
      return ir_bitcast(w->ir, p.type, instantiate(w, s, where)->after[cell - body->cells.items]);
    const ring *r = find_ring(w, s, cell);
    return load_in_class(w->ir, p.type, ring_address(w, r, where), r->alias_class);
  }
  return zero_of(w, f, p.type);
}

/* ---- Maps */

static ir_expr *read_through_axes(chain_writer *w, const flow *f, const position *where, piece p) {
  ir_context *ir = w->ir;
  int64_t element_bytes = flow_element_bytes(f->source);
  int64_t place = p.offset / element_bytes;
  p.offset %= element_bytes;
  position source = {0};
  crossings constants = {0};
  for (int d = f->rank; d-- > 0; place /= f->axes[d].width)
    source.at[d] = map_index(ir, &f->axes[d], where->at[d], place % f->axes[d].width, &constants);
  ir_expr *value = read_piece(w, f->source, &source, p);
  /* The outermost dimension comes last, and so wins. */
  list_each (c, constants) {
    int64_t offset = c->edge->one_item ? p.offset % f->item_bytes : p.offset;
    ir_expr *constant =
        load_in_class(ir, p.type, ir_offset(ir, c->edge->constant, offset), CLASS_READ_ONLY);
    value = ir_select(ir, c->is_past, constant, value);
  }
  return value;
}

static position unflatten(ir_context *ir, const flow *f, ir_expr *number) {
  position result = {0};
  for (int d = f->rank; d-- > 0;) {
    bool takes_rest = d == 0 || f->is_linear;
    result.at[d] = takes_rest ? number : ir_binary(ir, IR_REM, number, f->shape[d]);
    number = takes_rest ? ir_number(ir, 0) : ir_binary(ir, IR_DIV, number, f->shape[d]);
  }
  return result;
}

/* Memory in which the dimensions that flattening opens are the stream's own. */
static const flow *opened_memory(ir_context *ir, const flow *memory, int kept) {
  flow *f = flow_copy(ir, memory);
  int opened = f->item_rank - kept;
  for (int d = 0; d < opened; d++)
    f->shape[f->rank++] = ir_number(ir, memory->item_shape[d]);
  memcpy(f->item_shape, memory->item_shape + opened, (size_t)kept * sizeof *f->item_shape);
  f->item_rank = kept;
  return f;
}

static ir_expr *read_flattened(chain_writer *w, const flow *f, const position *where, piece p) {
  ir_context *ir = w->ir;
  const flow *source = f->source;
  if (source->kind == FLOW_MEMORY)
    source = opened_memory(ir, source, f->item_rank);
  int64_t bytes = flow_element_bytes(f), parts = flow_element_bytes(source) / bytes;
  position element =
      unflatten(ir, source, ir_binary(ir, IR_DIV, where->at[0], ir_number(ir, parts)));
  ir_expr *part = ir_binary(ir, IR_REM, where->at[0], ir_number(ir, parts));
  ir_expr *value = read_piece(w, source, &element, p);
  for (int64_t i = 1; i < parts; i++)
    value =
        ir_select(ir, ir_eq(ir, part, ir_number(ir, i)),
                  read_piece(w, source, &element, (piece){p.offset + i * bytes, p.type}), value);
  return value;
}

static ir_expr *read_across(chain_writer *w, const flow *f, const position *where, piece p) {
  int64_t part_bytes = flow_element_bytes(f->source);
  position source = {{ir_number(w->ir, p.offset / part_bytes)}};
  memcpy(source.at + 1, where->at, (size_t)f->rank * sizeof(ir_expr *));
  return read_piece(w, f->source, &source, (piece){p.offset % part_bytes, p.type});
}

position place_in_base(ir_context *ir, const flow *gathered, ir_expr *offset) {
  ir_expr *number = ir_convert(ir, ir_unsigned(64), offset);
  /* The check has computed it too, but GCC may have fused a multiply-add there and not here. */
  if (gathered->source->kind != FLOW_MEMORY) {
    ir_expr *last = ir_offset(ir, flow_count(ir, gathered->table), -1);
    number = ir_min(ir, number, ir_convert(ir, number->type, last));
  }
  return unflatten(ir, gathered->table, ir_convert(ir, ir_index(), number));
}

static ir_expr *read_gathered(chain_writer *w, const flow *f, const position *where, piece p) {
  ir_expr *offset = read_piece(w, f->source, where, (piece){0, f->source->item_type});
  position place = place_in_base(w->ir, f, offset);
  return read_memory(w, f->table, &place, p);
}

/* Both sources are read, each at an index that it has. */
static ir_expr *read_joined(chain_writer *w, const flow *f, const position *where, piece p) {
  ir_context *ir = w->ir;
  ir_expr *i = where->at[0], *zero = ir_number(ir, 0), *in_first;
  position first = *where, second = *where;
  if (f->kind == FLOW_CAT) {
    ir_expr *split = f->source->shape[0];
    in_first = ir_lt(ir, i, split);
    first.at[0] = ir_min(ir, i, ir_offset(ir, split, -1));
    second.at[0] = ir_max(ir, ir_sub(ir, i, split), zero);
  } else {
    in_first = ir_eq(ir, ir_binary(ir, IR_REM, i, ir_number(ir, 2)), zero);
    first.at[0] = second.at[0] = ir_binary(ir, IR_DIV, i, ir_number(ir, 2));
  }
  ir_expr *value = read_piece(w, f->source, &first, p);
  return ir_select(ir, in_first, value, read_piece(w, f->other, &second, p));
}

static ir_expr *read_piece(chain_writer *w, const flow *f, const position *where, piece p) {
  if (!is_within_item(f, p))
    return refuse_piece(w, f, p.type);
  switch (f->kind) {
  case FLOW_MEMORY:
    return read_memory(w, f, where, p);
  case FLOW_KERNEL:
    return read_output(w, f, where, p);
  case FLOW_AXES:
    return read_through_axes(w, f, where, p);
  case FLOW_FLATTENED:
    return read_flattened(w, f, where, p);
  case FLOW_SOA:
    return read_across(w, f, where, p);
  case FLOW_GATHERED:
    return read_gathered(w, f, where, p);
  default:
    return read_joined(w, f, where, p);
  }
}

/* ---- Bodies */

static ir_expr *read_position(chain_writer *w, const stage *s, const position *where,
                              const body_cell *cell) {
  ir_context *ir = w->ir;
  int64_t number = cell->offset / (int64_t)sizeof(uint64_t);
  ir_expr *value = number > 0 && number <= s->rank ? where->at[number - 1] : ir_number(ir, 0);
  value = ir_convert(ir, ir_unsigned(64), value);
  for (int d = 0; number == 0 && d < s->rank; d++)
    value = ir_add(ir, ir_scale(ir, value, (int64_t)key_multiplier),
                   ir_convert(ir, ir_unsigned(64), where->at[d]));
  return ir_convert(ir, cell->type, value);
}

/* What a cell holds before the body runs. */
static ir_expr *read_cell(chain_writer *w, const stage *s, const position *where,
                          const body_cell *cell) {
  if (cell->slot == s->port_count)
    return read_position(w, s, where, cell);
  if (cell->slot > s->port_count || s->ports[cell->slot].is_spooled)
    return ir_undefined(w->ir, cell->type);
  const stage_port *port = &s->ports[cell->slot];
  piece p = {cell->offset, cell->type};
  ir_expr *value = port->input    ? read_piece(w, port->input, where, p)
                   : port->output ? zero_of(w, port->output, p.type)
                                  : read_piece(w, port->memory, where, p);
  /* Nothing writes such memory while the phase runs, so one load serves every reader. */
  bool is_settled = value->op == IR_LOAD && value->access.alias_class != CLASS_IN_STEP;
  ir_expr *loaded = is_settled ? table_get(&w->loaded, value) : NULL;
  if (!loaded) {
    loaded = ir_put_let(&w->at, cell->before->name, value);
    table_put(&w->loaded, value, loaded);
  }
  return loaded;
}

typedef struct {
  ir_context *ir;
  const kernel_body *body;
} instance_maker;

/* The guard has shown that nothing writes what the kernel reads through its pointers. */
static ir_expr *mark_read_only(void *data, ir_expr *e) {
  const instance_maker *maker = data;
  if (e->op != IR_LOAD || e->access.alias_class)
    return e;
  const ir_expr *base = e->operands[0];
  while (base->op == IR_ADD)
    base = base->operands[0];
  bool is_read_only = base->op == IR_CALL;
  list_each (reach, maker->body->reaches)
    is_read_only |= reach->pointer == base;
  if (!is_read_only)
    return e;
  ir_expr model = *e;
  model.access.alias_class = CLASS_READ_ONLY;
  return ir_make(maker->ir, &model);
}

static void rename_locals(ir_context *ir, ir_rewriter *rewriter, const kernel_body *body) {
  ir_block statements = ir_all_stmts(ir, &body->code);
  list_each (statement, statements) {
    ir_var *var = (*statement)->var;
    if (!var || table_get(&rewriter->done, ir_use(ir, var)))
      continue;
    ir_var *copy = var->storage_bytes > 0 ? ir_new_storage(ir, var->name, var->storage_bytes)
                                          : ir_new_var(ir, var->name, var->type);
    ir_rewriter_bind(rewriter, var, ir_use(ir, copy));
  }
}

static const instance *instantiate(chain_writer *w, const stage *s, const position *where) {
  ir_context *ir = w->ir;
  list_each (known, w->instances)
    if (known->stage == s &&
        memcmp(known->where.at, where->at, (size_t)s->rank * sizeof(ir_expr *)) == 0)
      return known;
  const kernel_body *body = s->step->body;
  ir_rewriter rewriter = ir_rewriter_create(ir);
  rewriter.visit = mark_read_only;
  instance_maker maker = {ir, body};
  rewriter.data = &maker;
  list_each (cell, body->cells)
    if (cell->is_read)
      ir_rewriter_bind(&rewriter, cell->before, read_cell(w, s, where, cell));
  rename_locals(ir, &rewriter, body);
  ir_block code = ir_rewrite_block(&rewriter, &body->code);
  list_each (statement, code)
    ir_append(&w->at, *statement);
  ir_expr **after = arena_array(ir_arena(ir), ir_expr *, body->cells.count);
  ir_builder at = {ir, w->at.block, s->step->call->location};
  list_each (cell, body->cells)
    if (cell->after)
      after[cell - body->cells.items] =
          ir_put_let(&at, cell->before->name, ir_rewrite(&rewriter, cell->after));
  ir_expr **is_stored = arena_array(ir_arena(ir), ir_expr *, body->cells.count);
  list_each (cell, body->cells)
    is_stored[cell - body->cells.items] = ir_rewrite(&rewriter, cell->is_stored);
  list_push(ir_arena(ir), w->instances, (instance){s, *where, after, is_stored});
  return &list_last(w->instances);
}

/* ---- Results */

void write_piece(chain_writer *w, const stage *s, int port, const position *where, int64_t offset,
                 ir_expr *value, ir_expr *guard) {
  const flow *memory = s->ports[port].memory;
  list_each (store, w->stores)
    if (store->connector->writer == s && store->connector->port == port)
      memory = store->memory;
  if (memory)
    store_in_class(&w->at, piece_address(w, memory, where, offset, value->type), value,
                   memory->base ? CLASS_IN_STEP : CLASS_NEW_STORE)
        ->guard = memory->base ? guard : NULL;
}

static void write_kernel(chain_writer *w, const stage *s, const position *where, contribution to) {
  const kernel_body *body = s->step->body;
  instance made = *instantiate(w, s, where);
  ir_expr **after = made.after;
  list_each (cell, body->cells) {
    ir_expr *value = after[cell - body->cells.items];
    if (value)
      spool_piece(w, s, cell->slot, where, cell->offset, value);
    if (!value || cell->slot >= s->port_count || !stream_role_writes(s->ports[cell->slot].role))
      continue;
    write_piece(w, s, cell->slot, where, cell->offset, value,
                made.is_stored[cell - body->cells.items]);
    const ring *r = find_ring(w, s, cell);
    if (r)
      store_in_class(&w->at, ring_address(w, r, where), value, r->alias_class);
  }
  list_each (t, w->totals)
    if (t->stage == s)
      contribute(w, t, after[t->cell - body->cells.items], to);
}

ir_type piece_type(const flow *f) {
  if (f->item_type.kind != IR_OPAQUE)
    return f->item_type;
  int bytes = STRUCT_PIECE_BYTES;
  while (f->item_bytes % bytes != 0)
    bytes /= 2;
  return ir_unsigned(8 * bytes);
}

bool has_few_pieces(chain_writer *w, const flow *f) {
  bool are_few = flow_element_bytes(f) / ir_type_bytes(piece_type(f)) <= MOST_COPIED_PIECES;
  if (!are_few)
    w->obstacle = "its elements are large enough to be copied whole";
  return are_few;
}

/* Copies the element of an operator's port to its spool, or else to the destination. */
static void write_copy(chain_writer *w, const stage *s, int port, const position *where) {
  const flow *f = s->ports[port].input;
  if (!f || !has_few_pieces(w, f))
    return;
  ir_type type = piece_type(f);
  int64_t size = ir_type_bytes(type), count = flow_element_bytes(f) / size;
  ir_expr *values[MOST_COPIED_PIECES];
  for (int64_t i = 0; i < count; i++)
    values[i] = ir_put_let(&w->at, "item", read_piece(w, f, where, (piece){i * size, type}));
  for (int64_t i = 0; i < count; i++) {
    if (stage_is_ordered(s))
      spool_piece(w, s, port, where, i * size, values[i]);
    else
      write_piece(w, s, 0, where, i * size, values[i], NULL);
  }
}

static void write_check(chain_writer *w, const flow *offsets, const position *where) {
  ir_expr *offset = read_piece(w, offsets, where, (piece){0, offsets->item_type});
  ir_stmt *reduce = ir_put(&w->at, IR_REDUCE);
  reduce->var = w->greatest_offset;
  reduce->reduce_op = IR_MAX;
  reduce->value = ir_convert(w->ir, reduce->var->type, offset);
}

void write_phase(chain_writer *w, int phase, const position *where, contribution to) {
  w->phase = phase;
  w->instances.count = 0;
  w->loaded = table_create(ir_arena(w->ir));
  list_each (entry, w->plan->graph->stages) {
    const stage *s = *entry;
    const stage_plan *placed = &w->plan->stages[s->number];
    if (placed->place != PLACE_IN_PHASE || placed->phase != phase)
      continue;
    w->at.location = s->step->call->location;
    if (s == w->plan->checked)
      write_check(w, s->transfer->source, where);
    else if (s->step->body)
      write_kernel(w, s, where, to);
    else
      for (int port = 0; port < s->port_count; port++)
        write_copy(w, s, port, where);
  }
}

/* What has to be taken in element order: pushes, reductions by a function or by blocks, and changes
   to the base of a scatter or gather. The vector loop leaves a stretch of such results in spools,
   which are then drained in order. */
#include "passes/streams/writer.h"

enum {
  LONGEST_STRETCH = 1024,
  USUAL_BYTES = 16 << 10, /* of all the spools, so that they stay in the nearest cache */
  MOST_BYTES = 64 << 10,
  SHORTEST_STRETCH = 16
};

bool stage_is_ordered(const stage *s) {
  return s->transfer && (s->step->call->kind == STREAM_SCATTER || s->step->call->fold);
}

/* ---- Planning */

static void add_spool(chain_writer *w, const stage *s, int slot, int64_t element_bytes) {
  spool added = {.stage = s, .slot = slot, .element_bytes = element_bytes};
  added.alias_class = w->alias_classes++;
  list_push(ir_arena(w->ir), w->spools, added);
}

static void add_collector(chain_writer *w, const stage *s, int port) {
  const stream_parameter *parameter = &s->step->call->kernel->parameters[port];
  int count = parameter->role == STREAM_MOUT ? parameter->pushes : 1;
  add_spool(w, s, port, count * s->ports[port].element_bytes);
  if (parameter->role == STREAM_MOUT || parameter->fold == STREAM_FOLD_FUNCTION)
    add_spool(w, s, flag_slot(s->port_count, port), count);
  ir_var *state = ir_new_var(w->ir, "collector", ir_pointer(w->ir));
  list_push(ir_arena(w->ir), w->collectors, (collector){s, port, state});
}

static void find_spools(chain_writer *w, const stage *s) {
  for (int i = 0; i < s->port_count; i++) {
    const stage_port *port = &s->ports[i];
    if (stage_is_ordered(s) && port->input)
      add_spool(w, s, i, flow_element_bytes(port->input));
    else if (s->step->body && port->is_spooled)
      add_collector(w, s, i);
  }
}

bool plan_spools(chain_writer *w) {
  list_each (s, w->plan->graph->stages)
    find_spools(w, *s);
  int64_t bytes = 0;
  list_each (each, w->spools)
    bytes += each->element_bytes;
  w->stretch = w->groups ? REDUCTION_RUN : LONGEST_STRETCH;
  while (!w->groups && w->stretch > SHORTEST_STRETCH && w->stretch * bytes > USUAL_BYTES)
    w->stretch /= 2;
  if (w->stretch * bytes > MOST_BYTES) {
    w->obstacle = "what is pushed, scattered or reduced in order is too large to wait in the cache";
    return false;
  }
  list_each (each, w->spools)
    each->storage = ir_new_storage(w->ir, "spool", w->stretch * each->element_bytes);
  return true;
}

/* ---- Filling */

static const spool *find_spool(const chain_writer *w, const stage *s, int slot) {
  list_each (each, w->spools)
    if (each->stage == s && each->slot == slot)
      return each;
  return NULL;
}

static ir_expr *spool_address(const chain_writer *w, const spool *from, const position *where,
                              int64_t offset) {
  ir_context *ir = w->ir;
  ir_expr *place = ir_sub(ir, where->at[w->main->rank - 1], w->stretch_start);
  return ir_add(ir, ir_offset(ir, ir_use(ir, from->storage), offset),
                ir_scale(ir, place, from->element_bytes));
}

void spool_piece(chain_writer *w, const stage *s, int slot, const position *where, int64_t offset,
                 ir_expr *value) {
  const spool *to = find_spool(w, s, slot);
  if (to)
    store_in_class(&w->at, spool_address(w, to, where, offset), value, to->alias_class);
}

/* ---- Draining */

static ir_expr *spooled(const chain_writer *w, const stage *s, int slot, const position *where,
                        int64_t offset, ir_type type) {
  const spool *from = find_spool(w, s, slot);
  return load_in_class(w->ir, type, spool_address(w, from, where, offset), from->alias_class);
}

static ir_expr *has_sign(ir_context *ir, ir_expr *real) {
  ir_type bits = ir_signed(real->type.bits);
  return ir_lt(ir, ir_bitcast(ir, bits, real), ir_integer(ir, bits, 0));
}

/* As in the plain form, a minimum or maximum skips a NaN on either side, and puts -0 below +0. */
static ir_expr *folded(ir_context *ir, stream_fold fold, ir_expr *old, ir_expr *value) {
  bool is_max = fold == STREAM_FOLD_MAX;
  if (old->type.kind != IR_FLOAT || (!is_max && fold != STREAM_FOLD_MIN))
    return ir_binary(ir, fold_operation(fold), old, value);
  ir_expr *wins = is_max ? ir_lt(ir, old, value) : ir_lt(ir, value, old);
  ir_expr *wins_tie = ir_and(ir, ir_eq(ir, old, value), has_sign(ir, is_max ? old : value));
  wins = ir_or(ir, ir_or(ir, wins, wins_tie), ir_binary(ir, IR_NE, old, old));
  return ir_select(ir, wins, value, old);
}

/* What is stored or folded into a piece of the base. */
static ir_expr *change_of(chain_writer *w, const stage *s, const position *where, int64_t offset,
                          ir_type type) {
  const stream_call *call = s->step->call;
  if (call->kind == STREAM_GATHER)
    return type.kind == IR_FLOAT ? ir_real(w->ir, type, 1) : ir_integer(w->ir, type, 1);
  if (s->port_count == 2)
    return ir_convert(w->ir, type, s->step->values[call->single_value]);
  return spooled(w, s, 2, where, offset, type);
}

static void transfer_element(chain_writer *w, const stage *s, const position *where) {
  ir_context *ir = w->ir;
  const stream_call *call = s->step->call;
  const flow *base = s->transfer->table;
  bool gathers = call->kind == STREAM_GATHER;
  ir_expr *given = spooled(w, s, gathers + 1, where, 0, s->transfer->source->item_type);
  position place = place_in_base(ir, s->transfer, ir_put_let(&w->at, "offset", given));
  ir_type type = piece_type(base);
  for (int64_t offset = 0; offset < flow_element_bytes(base); offset += ir_type_bytes(type)) {
    ir_expr *address = piece_address(w, base, &place, offset, type);
    ir_expr *value = change_of(w, s, where, offset, type);
    if (call->fold) {
      ir_expr *old = ir_put_let(&w->at, "old", load_in_class(ir, type, address, CLASS_IN_STEP));
      if (gathers)
        write_piece(w, s, 0, where, offset, old, NULL);
      value = folded(ir, call->fold, old, value);
    }
    store_in_class(&w->at, address, value, CLASS_IN_STEP);
  }
}

static void drain_transfer(chain_writer *w, const stage *s, position where, ir_expr *end) {
  if (!has_few_pieces(w, s->transfer))
    return;
  ir_builder outer = w->at;
  w->at.location = s->step->call->location;
  ir_stmt *loop = ir_put_for(&w->at, "column", w->stretch_start, end);
  where.at[w->main->rank - 1] = ir_use(w->ir, loop->var);
  w->at = ir_build_body(&w->at, loop);
  transfer_element(w, s, &where);
  w->at = outer;
}

static void drain_into_collector(chain_writer *w, const collector *c, ir_expr *end) {
  ir_context *ir = w->ir;
  const spool *flags = find_spool(w, c->stage, flag_slot(c->stage->port_count, c->port));
  ir_expr *arguments[] = {ir_use(ir, c->state),
                          ir_convert(ir, size_type(ir), ir_sub(ir, end, w->stretch_start)),
                          ir_use(ir, find_spool(w, c->stage, c->port)->storage),
                          flags ? ir_use(ir, flags->storage) : ir_integer(ir, ir_pointer(ir), 0)};
  ir_put_eval(&w->at, runtime_call(ir, ir_void(), "sclk_collect_", COUNT_OF(arguments), arguments));
}

void drain_spools(chain_writer *w, const position *where, ir_expr *end) {
  list_each (c, w->collectors)
    drain_into_collector(w, c, end);
  list_each (s, w->plan->graph->stages)
    if (stage_is_ordered(*s) && find_spool(w, *s, (*s)->step->call->kind == STREAM_GATHER ? 2 : 1))
      drain_transfer(w, *s, *where, end);
}

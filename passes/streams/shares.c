/* Describes a collective chain to the library for shared streams. */
#include "passes/streams/shares.h"

#include "passes/streams/entry.h"

bool chain_is_collective(const stream_graph *g) {
  return g->stages.items[0]->step->call->sharing != STREAM_PRIVATE;
}

/* Whether T is the first item of a reduction that has a log. */
static bool opens_log(const chain_writer *w, const total *t) {
  for (const total *earlier = w->totals.items; earlier < t; earlier++)
    if (earlier->log == t->log)
      return false;
  return t->log;
}

/* ---- The nest */

static void give_log(chain_writer *w, total *t) {
  for (const total *earlier = w->totals.items; earlier < t; earlier++)
    if (port_of(earlier) == port_of(t))
      t->log = earlier->log;
  if (!t->log && !port_of(t)->per_row)
    t->log = ir_use(w->ir, ir_new_var(w->ir, "log", ir_pointer(w->ir)));
}

static bool has_total(const chain_writer *w, const stage_port *port) {
  list_each (t, w->totals)
    if (port_of(t) == port)
      return true;
  return false;
}

static const char *obstacle_in(const chain_writer *w, const stage *s) {
  if (s->transfer)
    return "a scatter or gather of shared streams runs whole in every process";
  for (int i = 0; i < s->port_count; i++)
    if (stream_role_reduces(s->ports[i].role) && !s->ports[i].is_spooled &&
        !has_total(w, &s->ports[i]))
      return "a collective call leaves a reduction alone";
  return NULL;
}

bool plan_shares(chain_writer *w) {
  if (!chain_is_collective(w->plan->graph))
    return true;
  const char *obstacle = w->main ? NULL : "nothing uses what the collective call makes";
  list_each (s, w->plan->graph->stages)
    obstacle = obstacle ? obstacle : obstacle_in(w, *s);
  if (obstacle) {
    w->obstacle = obstacle;
    return false;
  }
  w->rows[0] = ir_use(w->ir, ir_new_var(w->ir, "first_row", ir_index()));
  w->rows[1] = ir_use(w->ir, ir_new_var(w->ir, "end_row", ir_index()));
  list_each (t, w->totals)
    give_log(w, t);
  return true;
}

static ir_expr *first_of(const chain_writer *w, int d) {
  return d == 0 ? w->rows[0] : w->main->before[d];
}

static ir_expr *end_of(const chain_writer *w, int d) {
  return d == 0 ? w->rows[1] : ir_sub(w->ir, w->main->shape[d], w->main->after[d]);
}

/* How many steps of the nest's loop along dimension `d` start before `at`. */
static ir_expr *steps_before(const chain_writer *w, int d, ir_expr *at) {
  ir_context *ir = w->ir;
  ir_expr *passed = ir_sub(ir, at, first_of(w, d));
  if (d < w->main->rank - 1)
    return passed;
  return ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, passed, REDUCTION_RUN - 1),
                   ir_number(ir, REDUCTION_RUN));
}

ir_expr *run_number(const chain_writer *w, const position *where) {
  ir_expr *number = ir_number(w->ir, 0);
  for (int d = 0; d < w->main->rank; d++)
    number = ir_add(w->ir, ir_mul(w->ir, number, steps_before(w, d, end_of(w, d))),
                    steps_before(w, d, where->at[d]));
  return number;
}

static ir_expr *run_count(const chain_writer *w) {
  ir_expr *count = ir_number(w->ir, 1);
  for (int d = 0; d < w->main->rank; d++)
    count = ir_mul(w->ir, count, steps_before(w, d, end_of(w, d)));
  return count;
}

/* ---- The description. Node 0 is the main phase's rows, and node 1 + n those of stage n. */

typedef struct {
  chain_writer *writer;
  ir_context *ir;
  int node_count;
} description;

/* An sclk_row_map. */
typedef struct {
  ir_expr *divisor, *factor, *offset, *width;
  ir_expr *first, *end;
  stream_mode low, high;
} row_map;

static void put_call(const description *d, const char *name, int count, ir_expr *const *arguments) {
  ir_put_eval(&d->writer->at, runtime_call(d->ir, ir_void(), name, count, arguments));
}

static row_map same_rows(ir_context *ir, ir_expr *extent) {
  ir_expr *zero = ir_number(ir, 0), *one = ir_number(ir, 1);
  return (row_map){one, one, zero, one, zero, extent, STREAM_HALO, STREAM_HALO};
}

static void put_link(const description *d, int from, int to, const row_map *map) {
  ir_context *ir = d->ir;
  ir_expr *numbers[] = {map->divisor,
                        map->factor,
                        map->offset,
                        map->width,
                        map->first,
                        map->end,
                        ir_number(ir, map->low),
                        ir_number(ir, map->high)};
  ir_expr *arguments[] = {small_number(ir, from), small_number(ir, to),
                          put_numbers(&d->writer->at, numbers, COUNT_OF(numbers))};
  put_call(d, "sclk_job_link_", COUNT_OF(arguments), arguments);
}

/* The extents and then the strides of the dimensions from `first` on. */
static ir_expr *put_layout(const description *d, const flow *memory, int first) {
  ir_expr *numbers[2 * STREAM_MAX_RANK + 1];
  int count = memory->rank + memory->item_rank - first;
  numbers[0] = ir_number(d->ir, 0);
  for (int i = 0, k = first; i < count; i++, k++) {
    numbers[i] = k < memory->rank ? memory->shape[k]
                                  : ir_number(d->ir, memory->item_shape[k - memory->rank]);
    numbers[count + i] = memory->stride[k];
  }
  return put_numbers(&d->writer->at, numbers, count > 0 ? 2 * count : 1);
}

static void put_array(const description *d, int node, const flow *memory, bool is_written) {
  ir_context *ir = d->ir;
  ir_expr *arguments[] = {small_number(ir, node),
                          ir_truth(ir, is_written),
                          ir_truth(ir, !memory->base),
                          memory->address,
                          ir_integer(ir, size_type(ir), memory->item_bytes),
                          small_number(ir, memory->rank + memory->item_rank),
                          put_layout(d, memory, 0)};
  put_call(d, "sclk_job_array_", COUNT_OF(arguments), arguments);
}

static void put_pointer(const description *d, ir_expr *pointer) {
  if (pointer && pointer->type.kind == IR_POINTER)
    put_call(d, "sclk_job_pointer_", 1, &pointer);
}

static row_map map_of_axis(ir_context *ir, const flow *f) {
  const flow_axis *axis = &f->axes[0];
  row_map map = same_rows(ir, f->source->shape[0]);
  if (axis->kind == AXIS_WINDOWS)
    return (row_map){map.divisor, axis->step, axis->start,    ir_number(ir, axis->width),
                     axis->first, axis->end,  axis->low.mode, axis->high.mode};
  if (axis->kind == AXIS_REPEAT)
    map.high = STREAM_PERIODIC;
  else
    map.divisor = axis->count;
  if (axis->kind == AXIS_TAKE_SKIP) {
    map.factor = axis->step;
    map.width = ir_number(ir, 0);
  }
  return map;
}

/* How the rows of `f` read those of `source`. Code for two sources reads the nearest row of each.
 */
static row_map map_of(ir_context *ir, const flow *f, const flow *source, bool is_second) {
  if (f->kind == FLOW_AXES)
    return map_of_axis(ir, f);
  row_map map = same_rows(ir, source->shape[0]);
  map.low = map.high = STREAM_EDGE;
  switch (f->kind) {
  case FLOW_FLATTENED:
    map.divisor = ir_binary(ir, IR_DIV, f->shape[0], source->shape[0]);
    break;
  case FLOW_INTERLEAVED:
    map.divisor = ir_number(ir, 2);
    break;
  case FLOW_CAT:
    map.offset = is_second ? ir_unary(ir, IR_NEG, f->source->shape[0]) : map.offset;
    break;
  default: /* Any row may read all. */
    map.factor = ir_number(ir, 0);
    map.width = source->shape[0];
  }
  return map;
}

static void describe_reading(description *d, int node, const flow *f);

static void describe_source(description *d, int node, const flow *f, bool is_second) {
  const flow *source = is_second ? f->other : f->source;
  row_map map = map_of(d->ir, f, source, is_second);
  int source_node = d->node_count++;
  put_link(d, node, source_node, &map);
  describe_reading(d, source_node, source);
}

/* Says that the rows of `node` are read from `f`. */
static void describe_reading(description *d, int node, const flow *f) {
  if (f->kind == FLOW_MEMORY) {
    put_array(d, node, f, false);
    return;
  }
  if (f->kind == FLOW_KERNEL) {
    row_map map = same_rows(d->ir, f->shape[0]);
    put_link(d, node, 1 + f->producer->number, &map);
    return;
  }
  for (int k = 0; f->kind == FLOW_AXES && k < f->rank; k++) {
    put_pointer(d, f->axes[k].low.constant);
    if (f->axes[k].high.constant != f->axes[k].low.constant)
      put_pointer(d, f->axes[k].high.constant);
  }
  describe_source(d, node, f, false);
  if (f->other)
    describe_source(d, node, f, true);
}

/* A phase runs all the rows of its range, whether or not they are read. */
static void describe_phase(const description *d, const stage *s, const phase *p) {
  ir_context *ir = d->ir;
  row_map map = same_rows(ir, ir_sub(ir, p->founder->shape[0], p->founder->after[0]));
  map.first = p->founder->before[0];
  map.offset = ir_number(ir, p->range.lo[0]);
  map.width = ir_number(ir, p->range.hi[0] - p->range.lo[0] + 1);
  put_link(d, 0, 1 + s->number, &map);
}

static void describe_stage(description *d, const stage *s) {
  const chain_plan *plan = d->writer->plan;
  const stage_plan *placed = &plan->stages[s->number];
  if (placed->place == PLACE_IN_PHASE)
    describe_phase(d, s, &plan->phases.items[placed->phase]);
  for (int i = 0; i < s->port_count; i++) {
    const stage_port *port = &s->ports[i];
    if (port->role == STREAM_PLAIN)
      put_pointer(d, s->step->values[s->step->call->operands.items[i].base]);
    if (port->input)
      describe_reading(d, 1 + s->number, port->input);
    if (port->memory && !port->is_spooled && (!stream_role_reduces(port->role) || port->per_row))
      put_array(d, 0, port->memory, true);
  }
}

static void describe_total(const description *d, const total *t) {
  const flow *result = port_of(t)->memory;
  ir_expr *arguments[] = {host_address(d->ir, t->stage->step->call->host_description),
                          small_number(d->ir, t->cell->slot),
                          ir_truth(d->ir, t->type.kind == IR_FLOAT), result->address,
                          put_layout(d, result, result->rank)};
  put_call(d, "sclk_job_total_", COUNT_OF(arguments), arguments);
}

/* Tells chains apart by the names of their calls. */
static void put_signature(const description *d, const stream_graph *g) {
  uint32_t hash = 0;
  list_each (s, g->stages)
    for (const char *letter = (*s)->step->call->name; *letter; letter++)
      hash = hash * 16777619 + (unsigned char)*letter;
  ir_expr *number = ir_integer(d->ir, size_type(d->ir), hash);
  put_call(d, "sclk_job_sign_", 1, &number);
}

void describe_job(chain_writer *w) {
  ir_context *ir = w->ir;
  const stream_graph *g = w->plan->graph;
  const stage *main = w->main;
  description d = {w, ir, 1 + g->stages.count};
  ir_expr *arguments[] = {host_address(ir, g->stages.items[0]->step->call->host_site),
                          small_number(ir, g->stages.count), small_number(ir, main->rank),
                          put_geometry(&w->at, main->rank, main->shape, main->before, main->after)};
  put_call(&d, "sclk_job_open_", COUNT_OF(arguments), arguments);
  put_signature(&d, g);
  for (int n = g->stages.count; n-- > 0;)
    describe_stage(&d, g->stages.items[n]);
  list_each (t, w->totals)
    if (opens_log(w, t))
      describe_total(&d, t);
  list_each (c, w->collectors) {
    ir_expr *collector[] = {host_address(ir, c->stage->step->call->host_site),
                            open_collector(&w->at, c)};
    put_call(&d, "sclk_job_collector_", COUNT_OF(collector), collector);
  }
}

/* ---- Running */

ir_expr *start_job(chain_writer *w, ir_expr *lacks) {
  ir_context *ir = w->ir;
  ir_var *has_started = ir_new_var(ir, "has_started", ir_bool());
  ir_put_assign(&w->at, has_started, ir_truth(ir, false));
  ir_builder at = ir_build_body(&w->at, ir_put_if(&w->at, ir_not(ir, lacks)));
  ir_put_assign(&at, has_started, runtime_call(ir, ir_bool(), "sclk_job_start_", 0, NULL));
  return ir_not(ir, ir_use(ir, has_started));
}

ir_builder loop_over_rows(chain_writer *w) {
  ir_context *ir = w->ir;
  int64_t size = ir_type_bytes(size_type(ir));
  ir_expr *rows = ir_use(ir, ir_new_storage(ir, "rows", 2 * size));
  ir_builder at = ir_build_body(&w->at, ir_put(&w->at, IR_LOOP));
  ir_expr *more = ir_put_let(&at, "more", runtime_call(ir, ir_bool(), "sclk_job_next_", 1, &rows));
  ir_put_break_if(&at, ir_not(ir, more));
  for (int i = 0; i < 2; i++)
    ir_put_assign(
        &at, w->rows[i]->var,
        ir_convert(ir, ir_index(), ir_load(ir, size_type(ir), ir_offset(ir, rows, i * size))));
  int number = 0;
  list_each (t, w->totals) {
    if (!opens_log(w, t))
      continue;
    ir_expr *count = t->type.kind == IR_FLOAT ? run_count(w) : ir_number(ir, 1);
    ir_expr *arguments[] = {small_number(ir, number++), ir_convert(ir, size_type(ir), count)};
    ir_put_assign(
        &at, t->log->var,
        runtime_call(ir, ir_pointer(ir), "sclk_job_runs_", COUNT_OF(arguments), arguments));
  }
  return at;
}

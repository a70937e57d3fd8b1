/* Adds calls to the stream graph. */
#include "passes/streams/graph.h"

#include "passes/support/text.h"

#include <string.h>

stream_graph graph_create(ir_context *ir, const table *rank_hints) {
  return (stream_graph){.ir = ir, .rank_hints = rank_hints, .equals = table_create(ir_arena(ir))};
}

void *graph_refuse(stream_graph *g, const char *obstacle) {
  g->obstacle =
      arena_format(ir_arena(g->ir), "'%s' runs apart, because %s", g->step->call->name, obstacle);
  return NULL;
}

void graph_require(stream_graph *g, ir_expr *holds, const char *cause, const char *remedy) {
  if (ir_is_constant(holds, 1))
    return;
  list_each (known, g->requirements)
    if (known->holds == holds && (known->remedy || !remedy))
      return;
  list_push(ir_arena(g->ir), g->requirements,
            (requirement){holds, cause, remedy, g->step->call->location});
}

const requirement *graph_certain_fault(const stream_graph *g) {
  list_each (r, g->requirements)
    if (ir_is_constant(r->holds, 0))
      return r->remedy ? r : NULL; /* What follows one of our own limits may be mistaken. */
  return NULL;
}

ir_expr *graph_number(const stream_graph *g, stream_value value) {
  return ir_convert(g->ir, ir_index(), g->step->values[value]);
}

flow_edge graph_edge(stream_graph *g, const stream_edge *edge) {
  if (edge->mode != STREAM_CONSTANT)
    return (flow_edge){edge->mode, NULL, false};
  ir_expr *address = g->step->values[edge->constant];
  graph_require(g, ir_binary(g->ir, IR_NE, address, ir_integer(g->ir, address->type, 0)),
                "the value for SCLK_CONSTANT is a null pointer", "pass the address of an element");
  return (flow_edge){edge->mode, address, edge->one_item};
}

connector *graph_connector(stream_graph *g, const stream_operand *operand) {
  ir_expr *address = g->step->values[operand->base];
  list_each (known, g->connectors)
    if ((*known)->address == address)
      return *known;
  connector *c = arena_new(ir_arena(g->ir), connector);
  c->address = address;
  c->name = operand->name;
  list_push(ir_arena(g->ir), g->connectors, c);
  return c;
}

/* ---- Shapes */

ir_expr *graph_extent(const stream_graph *g, ir_expr *extent) {
  for (ir_expr *earlier; (earlier = table_get(&g->equals, extent));)
    extent = earlier;
  return extent;
}

static void add_shape(text *out, const flow *f) {
  text_add(out, "'%s' is ", f->name);
  for (int d = 0; d < f->rank; d++) {
    if (f->shape[d]->op == IR_CONSTANT)
      text_add(out, "[%ld]", (long)f->shape[d]->integer);
    else
      text_add(out, "[*]");
  }
  for (int d = 0; d < f->item_rank; d++)
    text_add(out, "[%ld]", (long)f->item_shape[d]);
}

static void require_equal(stream_graph *g, ir_expr *a, ir_expr *b, const char *cause,
                          const char *remedy) {
  a = graph_extent(g, a);
  b = graph_extent(g, b);
  graph_require(g, ir_eq(g->ir, a, b), cause, remedy);
  if (a != b && b->op != IR_CONSTANT)
    table_put(&g->equals, b, a);
  else if (a != b && a->op != IR_CONSTANT)
    table_put(&g->equals, a, b);
}

bool graph_require_shapes(stream_graph *g, const flow *a, const flow *b, int first) {
  const char *remedy = "give them one shape; sclk_slice and sclk_view cut and reshape arrays";
  text cause = text_create(ir_arena(g->ir));
  text_add(&cause, "shapes differ in the call of '%s': ", g->step->call->name);
  add_shape(&cause, a);
  text_add(&cause, ", ");
  add_shape(&cause, b);
  bool copies = g->step->call->kind != STREAM_KERNEL;
  bool same_items =
      a->item_rank == b->item_rank &&
      memcmp(a->item_shape, b->item_shape, (size_t)a->item_rank * sizeof(int64_t)) == 0;
  if (a->rank != b->rank || (copies && !same_items)) {
    graph_require(g, ir_truth(g->ir, false), cause.bytes, remedy);
    return graph_refuse(g, "its streams differ in shape");
  }
  for (int d = first; d < a->rank; d++)
    require_equal(g, a->shape[d], b->shape[d], cause.bytes, remedy);
  return true;
}

/* The rank of the operand, where that is plain before the call is added; or 0. */
static int known_rank(stream_graph *g, const stream_operand *operand) {
  if (!operand->is_connector)
    return operand->extent_count - operand->item_rank;
  const flow *contents = graph_connector(g, operand)->contents;
  return contents ? contents->rank : operand->connector_rank;
}

static int expected_rank(stream_graph *g) {
  const stream_call *call = g->step->call;
  int rank = 0;
  for (int i = 0; i < call->operands.count && !rank && call->kind != STREAM_FLATTEN; i++) {
    stream_role role = stream_operand_role(call, i);
    const stream_operand *operand = &call->operands.items[i];
    if (stream_role_reads(role) || (role == STREAM_OUT && !operand->is_connector))
      rank = known_rank(g, operand);
    if (!rank && call->kind == STREAM_KERNEL)
      rank = call->kernel->parameters[i].neighbour_rank;
  }
  return rank;
}

/* ---- Stages */

static stage *new_stage(stream_graph *g, int port_count) {
  stage *s = arena_new(ir_arena(g->ir), stage);
  s->number = g->stages.count;
  s->step = g->step;
  s->port_count = port_count;
  s->ports = arena_array(ir_arena(g->ir), stage_port, port_count);
  for (int d = 0; d < STREAM_MAX_RANK; d++)
    s->before[d] = s->after[d] = ir_number(g->ir, 0);
  s->is_linear = true;
  list_push(ir_arena(g->ir), g->stages, s);
  return s;
}

static ir_expr *wider_margin(ir_context *ir, ir_expr *a, ir_expr *b) {
  if (ir_is_constant(a, 0))
    return b;
  return ir_is_constant(b, 0) ? a : ir_max(ir, a, b);
}

/* Makes the stage run only where `f` is defined. */
static void confine(ir_context *ir, stage *s, const flow *f) {
  s->rank = f->rank;
  for (int d = 0; d < f->rank; d++) {
    s->shape[d] = s->shape[d] ? s->shape[d] : f->shape[d];
    s->before[d] = wider_margin(ir, s->before[d], f->before[d]);
    s->after[d] = wider_margin(ir, s->after[d], f->after[d]);
  }
  s->is_linear &= f->is_linear;
}

static void write_connector(stream_graph *g, stage *s, int port, flow *contents) {
  connector *c = graph_connector(g, &g->step->call->operands.items[port]);
  contents->name = c->name;
  memset(contents->edges, 0, sizeof contents->edges);
  c->contents = s->ports[port].output = contents;
  c->writer = s;
  c->port = port;
  c->is_read = false;
}

/* A connector's flow with no shape, for its element. */
static flow element_model(const stream_graph *g, const stream_operand *operand) {
  flow model = {.name = operand->name,
                .item_rank = operand->extent_count,
                .item_bytes = operand->item_bytes,
                .item_type = operand->item_type};
  for (int d = 0; d < model.item_rank; d++)
    model.item_shape[d] = graph_number(g, operand->extents[d])->integer;
  return model;
}

/* ---- Kernels */

static bool check_rank(stream_graph *g, const flow *f, int needed, bool exactly) {
  bool fits = exactly ? f->rank == needed : f->rank >= needed;
  /* The rank of a connector from before the calls is only a guess. */
  bool is_certain = f->kind != FLOW_MEMORY || f->base;
  graph_require(g, ir_truth(g->ir, fits),
                arena_format(ir_arena(g->ir), "'%s' uses %d dimensions, but '%s' has %d",
                             g->step->call->name, needed, f->name, f->rank),
                is_certain ? "sclk_at takes an offset for each dimension, and sclk_index one of "
                             "their numbers; sclk_view reshapes an array"
                           : NULL);
  return fits || graph_refuse(g, "its streams have another rank");
}

static bool add_stream_port(stream_graph *g, stage *s, int i, int rank, const flow **first) {
  const stream_call *call = g->step->call;
  const stream_parameter *parameter = &call->kernel->parameters[i];
  stage_port *port = &s->ports[i];
  const flow *f = graph_operand(g, &call->operands.items[i], rank);
  if (!f || (*first && !graph_require_shapes(g, *first, f, 0)) ||
      !check_rank(g, f, call->kernel->least_rank, false))
    return false;
  *first = *first ? *first : f;
  if (stream_role_writes(port->role) && !call->operands.items[i].is_connector)
    port->memory = f;
  if (parameter->neighbour_rank)
    f = check_rank(g, f, parameter->neighbour_rank, true) ? graph_windows(g, f, parameter) : NULL;
  if (!f)
    return false;
  port->input = stream_role_reads(port->role) ? f : NULL;
  confine(g->ir, s, f);
  return true;
}

static void require_blocks(stream_graph *g, const stage *s, const flow *result) {
  ir_context *ir = g->ir;
  bool divides = result->rank == s->rank;
  for (int d = 0; divides && d < s->rank; d++)
    if (s->shape[d]->op == IR_CONSTANT && result->shape[d]->op == IR_CONSTANT)
      divides =
          result->shape[d]->integer <= 0 || s->shape[d]->integer % result->shape[d]->integer == 0;
  graph_require(g, ir_truth(ir, divides || flow_count(ir, result)->op != IR_CONSTANT),
                arena_format(ir_arena(ir),
                             "the shape of '%s' does not divide that of the streams of '%s'",
                             result->name, g->step->call->name),
                "pass a variable, or an array of the streams' rank whose extents divide theirs");
}

static bool add_reduction_port(stream_graph *g, stage *s, int i) {
  stage_port *port = &s->ports[i];
  const flow *result = port->memory = graph_operand(g, &g->step->call->operands.items[i], 0);
  if (!result || ir_is_constant(flow_count(g->ir, result), 1))
    return result;
  require_blocks(g, s, result);
  port->per_row = result->rank == s->rank && ir_is_constant(result->shape[s->rank - 1], 1);
  for (int d = 0; port->per_row && d < s->rank - 1; d++)
    port->per_row = graph_extent(g, result->shape[d]) == graph_extent(g, s->shape[d]) &&
                    ir_is_constant(s->before[d], 0) && ir_is_constant(s->after[d], 0);
  return port->per_row || graph_refuse(g, "it reduces blocks that are not whole rows");
}

static bool add_connector_output(stream_graph *g, stage *s, int i) {
  const stream_operand *operand = &g->step->call->operands.items[i];
  const flow *updated = s->ports[i].input;
  flow model = element_model(g, operand);
  flow *f = flow_like(g->ir, FLOW_KERNEL, &model);
  f->rank = s->rank;
  memcpy(f->shape, s->shape, sizeof f->shape);
  memcpy(f->before, s->before, sizeof f->before);
  memcpy(f->after, s->after, sizeof f->after);
  f->producer = s;
  f->parameter = i;
  f->is_linear = s->is_linear;
  for (int d = 0; d < f->item_rank; d++)
    graph_require(g, ir_truth(g->ir, operand->item_shape[d] == f->item_shape[d]),
                  arena_format(ir_arena(g->ir),
                               "the elements of '%s' have another shape than the parameter",
                               f->name),
                  "declare the connector with the parameter's extents after its '[]'");
  if (f->rank + f->item_rank > STREAM_MAX_RANK)
    return graph_refuse(g, "a connector has too many dimensions");
  for (int d = 0; updated && d < f->rank; d++)
    if (updated->before[d] != f->before[d] || updated->after[d] != f->after[d])
      return graph_refuse(g, "it updates only part of a connector");
  write_connector(g, s, i, f);
  return true;
}

static bool add_kernel(stream_graph *g) {
  const stream_call *call = g->step->call;
  int rank = expected_rank(g);
  stage *s = new_stage(g, call->operands.count);
  s->is_linear = !call->kernel->needs_position;
  const flow *first = NULL;
  for (int i = 0; i < s->port_count; i++) {
    stream_role role = s->ports[i].role = stream_operand_role(call, i);
    if ((stream_role_reads(role) ||
         (role == STREAM_OUT && !call->operands.items[i].is_connector)) &&
        !add_stream_port(g, s, i, first ? first->rank : rank, &first))
      return false;
  }
  for (int d = 0; d < s->rank; d++)
    graph_require(g, ir_lt(g->ir, ir_add(g->ir, s->before[d], s->after[d]), s->shape[d]),
                  arena_format(ir_arena(g->ir), "'%s' has no elements to run on", call->name),
                  NULL);
  for (int i = 0; i < s->port_count; i++) {
    stream_role role = s->ports[i].role;
    if (stream_role_reduces(role) && !add_reduction_port(g, s, i))
      return false;
    if (role != STREAM_MOUT && stream_role_writes(role) && call->operands.items[i].is_connector &&
        !add_connector_output(g, s, i))
      return false;
  }
  return true;
}

/* ---- Operators */

static const flow *operator_source(stream_graph *g, int i, int rank) {
  const flow *f = graph_operand(g, &g->step->call->operands.items[i], rank);
  if (!f)
    return NULL;
  flow *source = flow_copy(g->ir, graph_trim(g, f));
  source->is_deferred = true;
  return source;
}

static bool add_operator(stream_graph *g) {
  const stream_call *call = g->step->call;
  const stream_operand *destination = &call->operands.items[0];
  const flow *source = operator_source(g, 1, expected_rank(g)), *other = NULL;
  if (source && call->operands.count > 2 && !(other = operator_source(g, 2, source->rank)))
    return false;
  const flow *mapped = source ? graph_operator(g, source, other) : NULL;
  if (!mapped)
    return false;
  flow *result = flow_copy(g->ir, mapped);
  result->name = "the result";
  stage *s = new_stage(g, 2);
  s->ports[0].role = STREAM_OUT;
  s->ports[1] = (stage_port){.role = STREAM_IN, .input = result};
  confine(g->ir, s, result);
  if (!destination->is_connector) {
    const flow *memory = s->ports[0].memory = graph_operand(g, destination, 0);
    s->is_linear &= memory && memory->is_linear;
    return memory && graph_require_shapes(g, result, memory, 0);
  }
  flow model = element_model(g, destination);
  model.rank = result->rank;
  memcpy(model.shape, result->shape, sizeof model.shape);
  if (!graph_require_shapes(g, result, &model, result->rank))
    return false;
  write_connector(g, s, 0, result);
  return true;
}

/* Scatter and gather are never fused, but their shapes can be checked. */
static void check_transfer(stream_graph *g) {
  const stream_call *call = g->step->call;
  bool gathers = call->kind == STREAM_GATHER;
  if (call->operands.count < 3)
    return;
  const stream_operand *offsets = &call->operands.items[gathers ? 2 : 1];
  const stream_operand *moved = &call->operands.items[gathers ? 0 : 2];
  if (offsets->is_connector || moved->is_connector)
    return;
  const flow *places = graph_operand(g, offsets, 0), *values = graph_operand(g, moved, 0);
  if (places && values && values->item_rank == 0)
    graph_require_shapes(g, places, values, 0);
}

bool graph_add(stream_graph *g, const stream_step *step) {
  g->step = step;
  stream_call_kind kind = step->call->kind;
  if (kind == STREAM_SCATTER || kind == STREAM_GATHER) {
    check_transfer(g);
    return graph_refuse(g, "it checks all its offsets before it moves an element");
  }
  if (!(kind == STREAM_KERNEL ? add_kernel(g) : add_operator(g)))
    return false;
  return !step->obstacle || graph_refuse(g, step->obstacle);
}

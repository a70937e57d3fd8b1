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

bool graph_guesses_a_rank(const stream_graph *g) {
  list_each (c, g->connectors)
    if ((*c)->stored)
      return true;
  return false;
}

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

int graph_known_rank(stream_graph *g, const stream_operand *operand) {
  if (!operand->is_connector)
    return operand->extent_count - operand->item_rank;
  const flow *contents = graph_connector(g, operand)->contents;
  int rank = contents ? contents->rank : operand->connector_rank;
  return rank > stream_operand_soa_count(operand) ? rank - stream_operand_soa_count(operand) : 0;
}

/* What a kernel's parameter tells of the rank of its streams, or 0. */
static int rank_implied_by(stream_graph *g, int i) {
  const stream_parameter *parameter = &g->step->call->kernel->parameters[i];
  if (!stream_role_reduces(parameter->role))
    return parameter->neighbour_rank;
  int rank = graph_known_rank(g, &g->step->call->operands.items[i]);
  return rank > 1 ? rank : 0;
}

static int expected_rank(stream_graph *g) {
  const stream_call *call = g->step->call;
  int rank = 0;
  for (int i = 0; i < call->operands.count && !rank && call->kind != STREAM_FLATTEN; i++) {
    stream_role role = stream_operand_role(call, i);
    const stream_operand *operand = &call->operands.items[i];
    if (stream_role_reads(role) || (role == STREAM_OUT && !operand->is_connector))
      rank = graph_known_rank(g, operand);
  }
  for (int i = 0; !rank && call->kind == STREAM_KERNEL && i < call->operands.count; i++)
    rank = rank_implied_by(g, i);
  return rank;
}

/* ---- Stages */

stage *graph_new_stage(stream_graph *g, int port_count) {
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

void stage_confine(ir_context *ir, stage *s, const flow *f) {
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

static void require_element(stream_graph *g, const stream_operand *operand, const flow *f) {
  for (int d = 0; d < f->item_rank; d++)
    graph_require(g, ir_truth(g->ir, operand->item_shape[d] == f->item_shape[d]),
                  arena_format(ir_arena(g->ir),
                               "the elements of '%s' have another shape than the parameter",
                               f->name),
                  "declare the connector with the parameter's extents after its '[]'");
}

static bool check_rank(stream_graph *g, const flow *f, int needed, bool exactly) {
  bool fits = exactly ? f->rank == needed : f->rank >= needed;
  bool is_certain = f->base || !graph_guesses_a_rank(g);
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
  stage_confine(g->ir, s, f);
  return true;
}

static bool require_blocks(stream_graph *g, const stage *s, const flow *result) {
  ir_context *ir = g->ir;
  const char *cause =
      arena_format(ir_arena(ir), "the shape of '%s' does not divide that of the streams of '%s'",
                   result->name, g->step->call->name);
  const char *remedy =
      "pass a variable, or an array of the streams' rank whose extents divide theirs, "
      "such as [n][1] for rows";
  if (result->rank != s->rank) {
    graph_require(g, ir_eq(ir, flow_count(ir, result), ir_number(ir, 1)), cause,
                  graph_guesses_a_rank(g) ? NULL : remedy);
    return true;
  }
  for (int d = 0; d < s->rank; d++) {
    ir_expr *whole = graph_extent(g, s->shape[d]), *blocks = graph_extent(g, result->shape[d]);
    if (blocks->op == IR_CONSTANT && blocks->integer <= 0)
      return graph_refuse(g, "it has no blocks");
    if (whole != blocks && !ir_is_constant(blocks, 1))
      graph_require(g, ir_eq(ir, ir_binary(ir, IR_REM, whole, blocks), ir_number(ir, 0)), cause,
                    remedy);
  }
  return true;
}

static bool has_result_per_row(const stream_graph *g, const stage *s, const flow *result) {
  bool per_row = result->rank == s->rank && ir_is_constant(result->shape[s->rank - 1], 1);
  for (int d = 0; per_row && d < s->rank - 1; d++)
    per_row = graph_extent(g, result->shape[d]) == graph_extent(g, s->shape[d]) &&
              ir_is_constant(s->before[d], 0) && ir_is_constant(s->after[d], 0);
  return per_row;
}

/* The nest itself folds a few numbers, of the whole stream or of each row. */
static bool add_reduction_port(stream_graph *g, stage *s, int i) {
  const stream_call *call = g->step->call;
  stage_port *port = &s->ports[i];
  const flow *result = port->memory = graph_operand(g, &call->operands.items[i], 0);
  if (!result)
    return false;
  bool is_single = ir_is_constant(flow_count(g->ir, result), 1);
  if (!is_single && !require_blocks(g, s, result))
    return false;
  bool by_function = call->kernel->parameters[i].fold == STREAM_FOLD_FUNCTION;
  port->element_bytes = flow_element_bytes(result);
  port->per_row = !is_single && has_result_per_row(g, s, result);
  port->is_spooled =
      by_function || result->item_type.kind == IR_OPAQUE || !(is_single || port->per_row);
  if (by_function && port->role == STREAM_REDUCE)
    g->end = arena_format(ir_arena(g->ir), "'%s' may find no first element for its function",
                          call->name);
  return true;
}

static void add_push_port(stream_graph *g, stage *s, int i) {
  const stream_operand *operand = &g->step->call->operands.items[i];
  flow model = element_model(g, operand);
  require_element(g, operand, &model);
  s->ports[i].is_spooled = true;
  s->ports[i].element_bytes = flow_element_bytes(&model);
  connector *c = graph_connector(g, operand);
  c->contents = NULL;
  c->writer = NULL;
  c->is_pushed = true;
  g->end = arena_format(ir_arena(g->ir), "how much '%s' pushes is only known afterwards",
                        g->step->call->name);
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
  require_element(g, operand, f);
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
  stage *s = graph_new_stage(g, call->operands.count);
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
    if (role == STREAM_MOUT)
      add_push_port(g, s, i);
    else if (stream_role_writes(role) && call->operands.items[i].is_connector &&
             !add_connector_output(g, s, i))
      return false;
  }
  return true;
}

/* ---- Operators */

const flow *graph_source(stream_graph *g, int i, int rank) {
  const flow *f = graph_operand(g, &g->step->call->operands.items[i], rank);
  if (!f)
    return NULL;
  flow *source = flow_copy(g->ir, graph_trim(g, f));
  source->is_deferred = true;
  return source;
}

bool graph_add_destination(stream_graph *g, stage *s, flow *result) {
  const stream_operand *destination = &g->step->call->operands.items[0];
  result->name = "the result";
  s->ports[0].role = STREAM_OUT;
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

stage *graph_add_copy(stream_graph *g, const flow *result) {
  flow *copy = flow_copy(g->ir, result);
  stage *s = graph_new_stage(g, 2);
  s->ports[1] = (stage_port){.role = STREAM_IN, .input = copy};
  stage_confine(g->ir, s, copy);
  return graph_add_destination(g, s, copy) ? s : NULL;
}

static bool add_operator(stream_graph *g) {
  const flow *source = graph_source(g, 1, expected_rank(g)), *other = NULL;
  if (source && g->step->call->operands.count > 2 && !(other = graph_source(g, 2, source->rank)))
    return false;
  const flow *mapped = source ? graph_operator(g, source, other) : NULL;
  return mapped && graph_add_copy(g, mapped);
}

bool graph_add(stream_graph *g, const stream_step *step) {
  g->step = step;
  if (g->end) {
    g->obstacle = g->end;
    return false;
  }
  stream_call_kind kind = step->call->kind;
  bool is_transfer = kind == STREAM_SCATTER || kind == STREAM_GATHER;
  if (!(kind == STREAM_KERNEL ? add_kernel(g)
        : is_transfer         ? graph_add_transfer(g)
                              : add_operator(g)))
    return false;
  return !step->obstacle || graph_refuse(g, step->obstacle);
}

/* Turns a call's operands into flows: arrays, connectors, and the views of either. */
#include "passes/streams/graph.h"

#include <string.h>

flow *flow_copy(ir_context *ir, const flow *f) {
  return arena_copy(ir_arena(ir), f, sizeof *f);
}

static flow *new_flow(ir_context *ir, flow_kind kind) {
  flow *f = arena_new(ir_arena(ir), flow);
  f->kind = kind;
  for (int d = 0; d < STREAM_MAX_RANK; d++)
    f->before[d] = f->after[d] = ir_number(ir, 0);
  return f;
}

flow *flow_like(ir_context *ir, flow_kind kind, const flow *model) {
  flow *f = new_flow(ir, kind);
  f->name = model->name;
  f->rank = model->rank;
  memcpy(f->shape, model->shape, sizeof f->shape);
  f->item_rank = model->item_rank;
  memcpy(f->item_shape, model->item_shape, sizeof f->item_shape);
  f->item_bytes = model->item_bytes;
  f->item_type = model->item_type;
  return f;
}

flow *flow_mapped(ir_context *ir, const flow *source, const char *maker) {
  flow *f = flow_like(ir, FLOW_AXES, source);
  f->source = source;
  f->maker = maker;
  f->axes = arena_array(ir_arena(ir), flow_axis, source->rank);
  for (int d = 0; d < source->rank; d++)
    f->axes[d] = (flow_axis){.start = ir_number(ir, 0),
                             .step = ir_number(ir, 1),
                             .width = 1,
                             .first = source->before[d],
                             .end = ir_sub(ir, source->shape[d], source->after[d])};
  return f;
}

int64_t flow_element_bytes(const flow *f) {
  int64_t bytes = f->item_bytes;
  for (int d = 0; d < f->item_rank; d++)
    bytes *= f->item_shape[d];
  return bytes;
}

ir_expr *flow_count(ir_context *ir, const flow *f) {
  ir_expr *count = ir_number(ir, 1);
  for (int d = 0; d < f->rank; d++)
    count = ir_mul(ir, count, f->shape[d]);
  return count;
}

static ir_expr *extent_of(ir_context *ir, const flow *f, int d) {
  return d < f->rank ? f->shape[d] : ir_number(ir, f->item_shape[d - f->rank]);
}

void flow_make_dense(ir_context *ir, flow *f) {
  ir_expr *stride = ir_number(ir, f->item_bytes);
  for (int d = f->rank + f->item_rank; d-- > 0;) {
    f->stride[d] = stride;
    stride = ir_mul(ir, extent_of(ir, f, d), stride);
  }
  f->is_linear = true;
}

address_span flow_span(ir_context *ir, const flow *f) {
  if (f->is_linear && f->rank > 0)
    return (address_span){f->address,
                          ir_add(ir, f->address, ir_mul(ir, f->shape[0], f->stride[0]))};
  ir_expr *zero = ir_number(ir, 0), *below = zero, *above = ir_number(ir, f->item_bytes);
  for (int d = 0; d < f->rank + f->item_rank; d++) {
    ir_expr *reach = ir_mul(ir, ir_offset(ir, extent_of(ir, f, d), -1), f->stride[d]);
    below = ir_add(ir, below, ir_min(ir, reach, zero));
    above = ir_add(ir, above, ir_max(ir, reach, zero));
  }
  return (address_span){ir_add(ir, f->address, below), ir_add(ir, f->address, above)};
}

/* ---- Views */

/* FORMAT holds one %s, for the name of the flow. */
static const char *named(const stream_graph *g, const char *format, const flow *f) {
  return arena_format(ir_arena(g->ir), format, f->name);
}

static void require_product(stream_graph *g, const flow *f, ir_expr *a, ir_expr *b) {
  ir_expr *overflows = ir_binary(g->ir, IR_MUL_OVERFLOWS, a, b);
  graph_require(g, ir_not(g->ir, overflows), named(g, "the size of '%s' overflows", f), NULL);
}

/* Keeps `count` elements of dimension `d`, from `start` on and `step` apart. */
static flow *select_elements(ir_context *ir, const flow *f, int d, ir_expr *start, ir_expr *step,
                             ir_expr *count) {
  flow *part = f->kind == FLOW_MEMORY ? flow_copy(ir, f) : flow_mapped(ir, f, "a slice");
  if (f->kind == FLOW_MEMORY) {
    part->address = ir_add(ir, f->address, ir_mul(ir, start, f->stride[d]));
    part->stride[d] = ir_mul(ir, f->stride[d], step);
    part->is_linear &= d == 0 && ir_is_constant(step, 1);
  } else {
    part->axes[d].start = start;
    part->axes[d].step = step;
    memcpy(part->before, f->before, sizeof f->before);
    memcpy(part->after, f->after, sizeof f->after);
    memcpy(part->edges, f->edges, sizeof f->edges);
  }
  part->shape[d] = count;
  part->before[d] = part->after[d] = ir_number(ir, 0);
  return part;
}

const flow *graph_trim(stream_graph *g, const flow *f) {
  ir_context *ir = g->ir;
  for (int d = 0; d < f->rank; d++) {
    ir_expr *margin = ir_add(ir, f->before[d], f->after[d]);
    if (ir_is_constant(margin, 0))
      continue;
    ir_expr *count = ir_sub(ir, f->shape[d], margin);
    graph_require(g, ir_lt(ir, ir_number(ir, 0), count), named(g, "'%s' is empty", f), NULL);
    f = select_elements(ir, f, d, f->before[d], ir_number(ir, 1), count);
  }
  return f;
}

static const flow *slice(stream_graph *g, const flow *f, const stream_view *view) {
  ir_context *ir = g->ir;
  f = graph_trim(g, f);
  ir_expr *zero = ir_number(ir, 0), *extent = f->shape[view->dimension];
  ir_expr *lo = graph_number(g, view->numbers[0]), *hi = graph_number(g, view->numbers[1]);
  ir_expr *step = graph_number(g, view->numbers[2]);
  graph_require(g, ir_lt(ir, zero, step),
                named(g, "the step of a slice of '%s' is not positive", f),
                "sclk_strided takes strides of either sign");
  graph_require(
      g, ir_and(ir, ir_and(ir, ir_le(ir, zero, lo), ir_le(ir, lo, hi)), ir_le(ir, hi, extent)),
      named(g, "a slice lies outside '%s'", f), "keep 0 <= lo <= hi <= the extent; hi is excluded");
  graph_require(g, ir_and(ir, ir_lt(ir, lo, hi), ir_le(ir, step, ir_number(ir, INT32_MAX))),
                named(g, "a slice of '%s' is empty, or its step is vast", f), NULL);
  ir_expr *span = ir_sub(ir, hi, lo);
  ir_expr *count =
      ir_is_constant(step, 1)
          ? span
          : ir_offset(ir, ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, span, -1), step), 1);
  return select_elements(ir, f, view->dimension, lo, step, count);
}

static void set_stride(stream_graph *g, flow *f, const stream_view *view) {
  ir_context *ir = g->ir;
  int d = view->dimension;
  ir_expr *items = graph_number(g, view->numbers[0]);
  ir_expr *room = ir_number(ir, f->item_bytes * STREAM_MAX_RANK);
  require_product(g, f, items, room);
  require_product(g, f, ir_mul(ir, items, room), f->shape[d]);
  f->stride[d] = ir_scale(ir, items, f->item_bytes);
  f->is_linear = false;
}

static void move_first_dimension(flow *f, int to) {
  ir_expr *extent = f->shape[0], *stride = f->stride[0];
  for (int d = 0; d < to; d++) {
    f->shape[d] = f->shape[d + 1];
    f->stride[d] = f->stride[d + 1];
    f->edges[d] = f->edges[d + 1];
  }
  f->shape[to] = extent;
  f->stride[to] = stride;
  f->is_linear = false;
}

static const flow *apply_view(stream_graph *g, const flow *f, const stream_view *view) {
  if (view->kind == STREAM_SLICE)
    return slice(g, f, view);
  flow *seen = flow_copy(g->ir, f);
  if (view->kind == STREAM_STRIDE) {
    set_stride(g, seen, view);
    seen->whole = flow_span(g->ir, seen);
  } else if (view->kind == STREAM_SOA) {
    move_first_dimension(seen, view->dimension);
  } else {
    flow_edge edge = graph_edge(g, &view->edge);
    for (int d = 0; d < STREAM_MAX_RANK; d++)
      if (view->dimension < 0 || d == view->dimension)
        seen->edges[d] = edge;
  }
  return seen;
}

/* ---- Arrays and connectors */

static flow *new_memory(ir_context *ir, const stream_operand *operand) {
  flow *f = new_flow(ir, FLOW_MEMORY);
  f->name = operand->name;
  f->item_bytes = operand->item_bytes;
  f->item_type = operand->item_type;
  return f;
}

/* At first all of an array's dimensions count as the stream's. */
static const flow *array_flow(stream_graph *g, const stream_operand *operand) {
  ir_context *ir = g->ir;
  flow *f = new_memory(ir, operand);
  f->address = f->base = g->step->values[operand->base];
  f->rank = operand->extent_count;
  for (int d = 0; d < f->rank; d++) {
    f->shape[d] = graph_number(g, operand->extents[d]);
    if (f->shape[d]->op == IR_CONSTANT)
      graph_require(g, ir_le(ir, ir_number(ir, 0), f->shape[d]),
                    named(g, "'%s' has a negative extent", f), "an extent is a count");
    graph_require(g, ir_lt(ir, ir_number(ir, 0), f->shape[d]), named(g, "'%s' is empty", f), NULL);
  }
  flow_make_dense(ir, f);
  for (int d = f->rank; d-- > 0;)
    require_product(g, f, f->shape[d], f->stride[d]);
  if (f->base->op != IR_VARIABLE || !f->base->var->is_object)
    graph_require(g, ir_binary(ir, IR_NE, f->base, ir_integer(ir, f->base->type, 0)),
                  named(g, "'%s' is a null pointer", f), NULL);
  f->whole = flow_span(ir, f);
  return f;
}

static const flow *split_element(stream_graph *g, const flow *whole,
                                 const stream_operand *operand) {
  ir_context *ir = g->ir;
  flow *f = flow_copy(ir, whole);
  f->item_rank = operand->item_rank;
  f->rank -= f->item_rank;
  for (int d = 0; d < f->item_rank; d++) {
    ir_expr *extent = f->shape[f->rank + d];
    int64_t wanted = operand->item_shape[d];
    if (wanted < 0 && extent->op != IR_CONSTANT)
      return graph_refuse(g, named(g, "the elements of '%s' have no constant size", f));
    f->item_shape[d] = wanted < 0 ? extent->integer : wanted;
    graph_require(g, ir_eq(ir, extent, ir_number(ir, f->item_shape[d])),
                  arena_format(ir_arena(ir), "the elements of '%s' do not have the extent %ld",
                               f->name, (long)f->item_shape[d]),
                  "an argument's last dimensions must be those of the parameter");
  }
  return f;
}

static ir_expr *geometry_variable(ir_context *ir, const char *name) {
  return ir_use(ir, ir_new_var(ir, name, ir_index()));
}

/* What the connector held before the calls. Its variables are set when it is opened. */
static const flow *stored_flow(stream_graph *g, const stream_operand *operand, connector *c,
                               int rank) {
  ir_context *ir = g->ir;
  const flow *hint = g->rank_hints ? table_get(g->rank_hints, c->address) : NULL;
  flow *f = new_memory(ir, operand);
  int taken = stream_operand_soa_count(operand);
  f->rank = operand->connector_rank      ? operand->connector_rank
            : rank                       ? rank + taken
            : hint && hint->rank > taken ? hint->rank
                                         : 1 + taken;
  f->item_rank = operand->extent_count;
  if (f->rank + f->item_rank > STREAM_MAX_RANK)
    return graph_refuse(g, named(g, "'%s' has too many dimensions", f));
  for (int d = 0; d < f->item_rank; d++)
    f->item_shape[d] = graph_number(g, operand->extents[d])->integer;
  for (int d = 0; d < f->rank; d++) {
    f->shape[d] = geometry_variable(ir, "extent");
    f->before[d] = geometry_variable(ir, "before");
    f->after[d] = geometry_variable(ir, "after");
    graph_require(g, ir_lt(ir, ir_add(ir, f->before[d], f->after[d]), f->shape[d]),
                  named(g, "'%s' is empty", f), NULL);
  }
  f->address = ir_use(ir, ir_new_var(ir, f->name, ir_pointer(ir)));
  flow_make_dense(ir, f);
  f->is_linear = false; /* It may have a margin. */
  c->contents = c->stored = f;
  return f;
}

/* What the call requires of the element's dimension that is `back` from its end, or else `any`. */
static int64_t item_extent(const stream_operand *operand, int back, int64_t any) {
  int d = operand->item_rank - back;
  return d >= 0 && operand->item_shape[d] >= 0 ? operand->item_shape[d] : any;
}

static const flow *connector_flow(stream_graph *g, const stream_operand *operand, int rank) {
  connector *c = graph_connector(g, operand);
  const flow *f = c->contents ? c->contents : stored_flow(g, operand, c, rank);
  if (!f)
    return NULL;
  if (operand->connector_rank && operand->connector_rank != f->rank) {
    graph_require(g, ir_truth(g->ir, false),
                  arena_format(ir_arena(g->ir), "'%s' has rank %d, not %d", f->name, f->rank,
                               operand->connector_rank),
                  c->stored ? NULL : "a connector has the rank of the call that wrote it");
    return graph_refuse(g, named(g, "'%s' has another rank", f));
  }
  for (int d = 0; d < f->item_rank; d++)
    graph_require(g,
                  ir_truth(g->ir, item_extent(operand, f->item_rank - d, f->item_shape[d]) ==
                                      f->item_shape[d]),
                  named(g, "the elements of '%s' have another shape than the parameter", f),
                  "declare the connector with the parameter's extents after its '[]'");
  return f;
}

static const flow *soa_of_connector(stream_graph *g, const flow *whole,
                                    const stream_operand *operand) {
  ir_context *ir = g->ir;
  const flow *source = graph_trim(g, whole);
  graph_require(g, ir_truth(ir, source->rank > 1),
                named(g, "sclk_soa needs two dimensions or more, but '%s' has one", source),
                "its first dimension becomes the element's");
  ir_expr *extent = source->shape[0];
  int64_t count =
      item_extent(operand, source->item_rank + 1, extent->op == IR_CONSTANT ? extent->integer : 0);
  if (source->rank < 2 || count < 1)
    return graph_refuse(g, named(g, "the elements of '%s' have no constant size", source));
  graph_require(g, ir_eq(ir, extent, ir_number(ir, count)),
                arena_format(ir_arena(ir), "the elements of '%s' do not have the extent %ld",
                             source->name, (long)count),
                "under sclk_soa, its first dimension must be that of the parameter");
  flow *f = flow_like(ir, FLOW_SOA, source);
  f->source = source;
  f->maker = "sclk_soa";
  f->rank--;
  memcpy(f->shape, source->shape + 1, (size_t)f->rank * sizeof(ir_expr *));
  memcpy(f->edges, source->edges + 1, (size_t)f->rank * sizeof *f->edges);
  memcpy(f->item_shape + 1, source->item_shape, (size_t)f->item_rank++ * sizeof *f->item_shape);
  f->item_shape[0] = count;
  return f;
}

const flow *graph_operand(stream_graph *g, const stream_operand *operand, int rank) {
  const flow *f = operand->is_connector ? connector_flow(g, operand, rank) : array_flow(g, operand);
  list_each (view, operand->views) {
    if (f && operand->is_connector && view->kind == STREAM_SOA)
      f = soa_of_connector(g, f, operand);
    else if (f)
      f = apply_view(g, f, view);
  }
  return f && !operand->is_connector ? split_element(g, f, operand) : f;
}

/* The operators, as index maps. Fused code applies a boundary mode at most once, so it requires
   a source that is wider than a window reaches; narrower ones run in the plain form. */
#include "passes/streams/graph.h"

#include <string.h>

static const char *about_call(const stream_graph *g, const char *problem) {
  return arena_format(ir_arena(g->ir), "%s: %s", g->step->call->name, problem);
}

static ir_expr *ceiling(ir_context *ir, ir_expr *amount, int64_t divisor) {
  return ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, amount, divisor - 1), ir_number(ir, divisor));
}

static bool turns_back(const flow_edge *edge) {
  return edge->mode == STREAM_PERIODIC || edge->mode == STREAM_MIRROR;
}

/* `overhang` is how far past an edge a window may reach. */
static void require_width(stream_graph *g, const flow_axis *axis, ir_expr *overhang) {
  if (turns_back(&axis->low) || turns_back(&axis->high))
    graph_require(g, ir_lt(g->ir, overhang, ir_sub(g->ir, axis->end, axis->first)),
                  about_call(g, "a window is wider than its source"), NULL);
}

/* ---- Groups and stencils */

static bool map_windows(stream_graph *g, flow *f, int d, ir_expr *left, ir_expr *right,
                        int64_t width) {
  ir_context *ir = g->ir;
  stream_call_kind kind = g->step->call->kind;
  bool grouped = kind == STREAM_GROUP || kind == STREAM_GROUP_EXT;
  flow_axis *axis = &f->axes[d];
  ir_expr *given = ir_offset(ir, ir_sub(ir, right, left), 1), *extent = f->shape[d];
  graph_require(g, ir_le(ir, left, right), about_call(g, "a group or window has no elements"),
                "give a size of 1 or more, or a right end that is not before the left");
  graph_require(g, ir_eq(ir, given, ir_number(ir, width)),
                about_call(g, "the destination's elements have another shape than the windows"),
                "give its elements the size of a group, or right - left + 1, in each dimension");
  if (left->op != IR_CONSTANT || left->integer < -INT32_MAX || left->integer > INT32_MAX ||
      width < 1)
    return graph_refuse(g, "the left end of its window is not a small constant");
  int64_t step = grouped ? width : 1, last = left->integer + width - 1;
  int64_t dropped = 0;
  ir_expr *end = grouped ? ceiling(ir, ir_offset(ir, extent, -left->integer), step) : extent;
  if (axis->low.mode == STREAM_HALO && left->integer < 0)
    dropped = (step - 1 - left->integer) / step;
  if (axis->high.mode == STREAM_HALO && (grouped || last > 0))
    end = ceiling(ir, ir_offset(ir, extent, -last), step);
  axis->start = ir_number(ir, left->integer + dropped * step);
  axis->step = ir_number(ir, step);
  axis->width = width;
  axis->left = left->integer;
  int64_t past_end = grouped ? width - 1 : last;
  require_width(g, axis, ir_number(ir, -left->integer > past_end ? -left->integer : past_end));
  f->shape[d] = ir_offset(ir, end, -dropped);
  return true;
}

/* The extent that the destination's element has in dimension `d`, or 0. */
static int64_t destination_width(const stream_graph *g, int d, ir_expr *left, ir_expr *right) {
  const stream_operand *destination = &g->step->call->operands.items[0];
  if (destination->is_connector)
    return graph_number(g, destination->extents[d])->integer;
  ir_expr *last = ir_sub(g->ir, right, left);
  return last->op == IR_CONSTANT && last->integer < INT32_MAX ? last->integer + 1 : 0;
}

static bool map_window_axis(stream_graph *g, flow *f, int d, const stream_axis *given) {
  ir_context *ir = g->ir;
  ir_expr *left = graph_number(g, given->numbers[0]), *right;
  if (given->number_count == 1) {
    right = ir_offset(ir, left, -1);
    left = ir_number(ir, 0);
  } else {
    right = graph_number(g, given->numbers[1]);
  }
  int64_t width = destination_width(g, d, left, right);
  if (width == 0 && ir_sub(ir, right, left)->op != IR_CONSTANT)
    return graph_refuse(g, "the size of its windows is not constant");
  f->axes[d].low = graph_edge(g, &given->low);
  f->axes[d].high = graph_edge(g, &given->high);
  return map_windows(g, f, d, left, right, width);
}

/* Puts the extents of the windows before those of the source's element. */
static const flow *add_window_items(stream_graph *g, flow *f) {
  if (2 * f->rank + f->item_rank > STREAM_MAX_RANK)
    return graph_refuse(g, "its windows have too many dimensions");
  memmove(f->item_shape + f->rank, f->item_shape, (size_t)f->item_rank * sizeof *f->item_shape);
  for (int d = 0; d < f->rank; d++)
    f->item_shape[d] = f->axes[d].width;
  f->item_rank += f->rank;
  return f;
}

const flow *graph_windows(stream_graph *g, const flow *source, const stream_parameter *parameter) {
  ir_context *ir = g->ir;
  flow *f = flow_mapped(ir, source, "sclk_at");
  for (int d = 0; d < f->rank; d++) {
    flow_axis *axis = &f->axes[d];
    int64_t lo = parameter->window_lo[d], hi = parameter->window_hi[d];
    axis->start = ir_number(ir, lo);
    axis->width = hi - lo + 1;
    axis->left = lo;
    axis->low = axis->high = source->edges[d];
    require_width(g, axis, ir_number(ir, -lo > hi ? -lo : hi));
    bool reaches = source->edges[d].mode == STREAM_HALO;
    f->before[d] = ir_offset(ir, source->before[d], reaches ? -lo : 0);
    f->after[d] = ir_offset(ir, source->after[d], reaches ? hi : 0);
  }
  return add_window_items(g, f);
}

/* ---- The other maps of one dimension at a time */

static void map_domain(stream_graph *g, flow *f, int d, ir_expr *lo, ir_expr *hi) {
  ir_context *ir = g->ir;
  ir_expr *ordered = ir_and(ir, ir_le(ir, ir_number(ir, 0), lo), ir_le(ir, lo, hi));
  graph_require(g, ir_and(ir, ordered, ir_le(ir, hi, f->shape[d])),
                about_call(g, "the range lies outside the source"),
                "keep 0 <= lo <= hi <= the extent; hi is excluded");
  f->axes[d].start = lo;
  f->shape[d] = ir_sub(ir, hi, lo);
}

static void require_small(stream_graph *g, ir_expr *number) {
  graph_require(g, ir_le(g->ir, number, ir_number(g->ir, INT32_MAX)),
                about_call(g, "a number is vast"), NULL);
}

static void map_take_skip(stream_graph *g, flow *f, int d, ir_expr *take, ir_expr *skip) {
  ir_context *ir = g->ir;
  ir_expr *zero = ir_number(ir, 0), *period = ir_add(ir, take, skip);
  graph_require(g, ir_and(ir, ir_lt(ir, zero, take), ir_le(ir, zero, skip)),
                about_call(g, "it must take at least one element, and skip none or more"),
                "give take >= 1 and skip >= 0");
  require_small(g, take);
  require_small(g, skip);
  f->axes[d].kind = AXIS_TAKE_SKIP;
  f->axes[d].count = take;
  f->axes[d].step = period;
  ir_expr *whole = ir_mul(ir, ir_binary(ir, IR_DIV, f->shape[d], period), take);
  f->shape[d] = ir_add(ir, whole, ir_min(ir, ir_binary(ir, IR_REM, f->shape[d], period), take));
}

static void map_copies(stream_graph *g, flow *f, int d, ir_expr *copies) {
  ir_context *ir = g->ir;
  graph_require(g, ir_le(ir, ir_number(ir, 0), copies),
                about_call(g, "the number of copies is negative"), "give 0 or more");
  ir_expr *bytes = ir_scale(ir, flow_count(ir, f), flow_element_bytes(f));
  graph_require(g, ir_not(ir, ir_binary(ir, IR_MUL_OVERFLOWS, bytes, copies)),
                about_call(g, "the size overflows"), NULL);
  if (ir_is_constant(copies, 1))
    return;
  bool repeats = g->step->call->kind == STREAM_REPEAT;
  f->axes[d].kind = repeats ? AXIS_REPEAT : AXIS_REPLICATE;
  f->axes[d].count = repeats ? f->shape[d] : copies;
  f->axes[d].step = copies;
  f->shape[d] = ir_mul(ir, f->shape[d], copies);
}

static const flow *map_axes(stream_graph *g, const flow *source) {
  const stream_call *call = g->step->call;
  flow *f = flow_mapped(g->ir, source, call->name);
  for (int d = 0; d < f->rank; d++) {
    const stream_axis *given = &call->axes.items[d];
    ir_expr *first = graph_number(g, given->numbers[0]);
    if (call->kind == STREAM_DOMAIN)
      map_domain(g, f, d, first, graph_number(g, given->numbers[1]));
    else if (call->kind == STREAM_TAKE_SKIP)
      map_take_skip(g, f, d, first, graph_number(g, given->numbers[1]));
    else if (!stream_makes_windows(call->kind))
      map_copies(g, f, d, first);
    else if (!map_window_axis(g, f, d, given))
      return NULL;
    graph_require(g, ir_lt(g->ir, ir_number(g->ir, 0), f->shape[d]),
                  about_call(g, "the result is empty"), NULL);
  }
  return stream_makes_windows(call->kind) ? add_window_items(g, f) : f;
}

/* ---- Maps of whole streams */

static const flow *flatten(stream_graph *g, const flow *source) {
  ir_context *ir = g->ir;
  int kept = g->step->call->operands.items[0].item_rank;
  int opened = source->item_rank - kept;
  if (source->rank == 1 && opened == 0)
    return source;
  bool in_place = source->kind == FLOW_MEMORY && source->is_linear;
  flow *f = in_place ? flow_copy(ir, source) : flow_like(ir, FLOW_FLATTENED, source);
  f->rank = 1;
  f->item_rank = kept;
  memcpy(f->item_shape, source->item_shape + opened, (size_t)kept * sizeof *f->item_shape);
  f->shape[0] = flow_count(ir, source);
  for (int d = 0; d < opened; d++)
    f->shape[0] = ir_scale(ir, f->shape[0], source->item_shape[d]);
  f->source = source;
  f->maker = g->step->call->name;
  if (in_place)
    flow_make_dense(ir, f);
  return f;
}

static const flow *join(stream_graph *g, const flow *source, const flow *other) {
  bool is_cat = g->step->call->kind == STREAM_CAT;
  if (!graph_require_shapes(g, source, other, is_cat))
    return NULL;
  flow *f = flow_like(g->ir, is_cat ? FLOW_CAT : FLOW_INTERLEAVED, source);
  f->shape[0] = ir_add(g->ir, source->shape[0], other->shape[0]);
  f->source = source;
  f->other = other;
  f->maker = g->step->call->name;
  return f;
}

const flow *graph_operator(stream_graph *g, const flow *source, const flow *other) {
  switch (g->step->call->kind) {
  case STREAM_COPY:
    return source;
  case STREAM_FLATTEN:
    return flatten(g, source);
  case STREAM_CAT:
  case STREAM_INTERLEAVE:
    return join(g, source, other);
  default:
    return map_axes(g, source);
  }
}

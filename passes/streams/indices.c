/* The index arithmetic of one dimension of a map. Edges are minima, maxima and selects on the
   counter, from which the vectoriser splits off an interior that has none. */
#include "passes/streams/writer.h"

static ir_expr *cross_edge(ir_context *ir, const flow_axis *axis, bool is_high, ir_expr *index,
                           ir_expr *otherwise, crossings *constants) {
  const flow_edge *edge = is_high ? &axis->high : &axis->low;
  ir_expr *limit = is_high ? ir_offset(ir, axis->end, -1) : axis->first;
  ir_expr *is_past = is_high ? ir_lt(ir, limit, index) : ir_lt(ir, index, limit);
  ir_expr *extent = ir_sub(ir, axis->end, axis->first);
  switch (edge->mode) {
  case STREAM_HALO:
    return otherwise;
  case STREAM_PERIODIC:
    return ir_select(ir, is_past, ir_binary(ir, is_high ? IR_SUB : IR_ADD, index, extent),
                     otherwise);
  case STREAM_MIRROR:
    return ir_select(ir, is_past, ir_sub(ir, ir_scale(ir, limit, 2), index), otherwise);
  default:
    if (edge->mode == STREAM_CONSTANT)
      list_push(ir_arena(ir), *constants, (crossing){is_past, edge});
    return is_high ? ir_min(ir, otherwise, limit) : ir_max(ir, otherwise, limit);
  }
}

/* `i + amount`, with its constants gathered so that equal positions are one expression. */
static ir_expr *shifted(ir_context *ir, ir_expr *i, ir_expr *amount) {
  if (amount->op == IR_CONSTANT && i->op == IR_ADD && i->operands[1]->op == IR_CONSTANT)
    return ir_offset(ir, i->operands[0], i->operands[1]->integer + amount->integer);
  return ir_add(ir, i, amount);
}

ir_expr *map_index(ir_context *ir, const flow_axis *axis, ir_expr *i, int64_t j,
                   crossings *constants) {
  switch (axis->kind) {
  case AXIS_TAKE_SKIP:
    return ir_add(ir, ir_mul(ir, ir_binary(ir, IR_DIV, i, axis->count), axis->step),
                  ir_binary(ir, IR_REM, i, axis->count));
  case AXIS_REPLICATE:
    return ir_binary(ir, IR_DIV, i, axis->count);
  case AXIS_REPEAT:
    return ir_binary(ir, IR_REM, i, axis->count);
  default:
    break;
  }
  ir_expr *index = shifted(ir, ir_mul(ir, i, axis->step), ir_offset(ir, axis->start, j));
  ir_expr *resolved = index;
  if (axis->left + j < 0)
    resolved = cross_edge(ir, axis, false, index, resolved, constants);
  if (ir_is_constant(axis->step, 1) ? axis->left + j > 0 : j > 0)
    resolved = cross_edge(ir, axis, true, index, resolved, constants);
  return resolved;
}

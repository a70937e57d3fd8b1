/* Adds sclk_scatter and sclk_gather to the stream graph. A plain gather is an index map. The other
   two change their base element by element, so their stage hands its operands to a spool. */
#include "passes/streams/graph.h"

#include <string.h>

/* The elements of `base` at `offsets`. */
static flow *gathered_flow(stream_graph *g, const flow *base, const flow *offsets) {
  flow *f = flow_like(g->ir, FLOW_GATHERED, base);
  f->name = offsets->name;
  f->rank = offsets->rank;
  memcpy(f->shape, offsets->shape, sizeof f->shape);
  f->is_linear = offsets->is_linear;
  f->maker = g->step->call->name;
  f->source = offsets;
  f->table = base;
  return f;
}

static stage *add_ordered_stage(stream_graph *g, const flow *moved, int base, int offsets) {
  stage *s = graph_new_stage(g, g->step->call->operands.count);
  s->ports[base] = (stage_port){.role = STREAM_INOUT, .memory = moved->table, .is_spooled = true};
  s->ports[offsets] = (stage_port){.role = STREAM_IN, .input = moved->source};
  stage_confine(g->ir, s, moved);
  return s;
}

static stage *add_scatter(stream_graph *g, const flow *moved) {
  stage *s = add_ordered_stage(g, moved, 0, 1);
  if (s->port_count == 2)
    return s;
  const flow *values = graph_source(g, 2, moved->rank);
  if (!values || !graph_require_shapes(g, moved, values, 0))
    return NULL;
  s->ports[2] = (stage_port){.role = STREAM_IN, .input = values};
  stage_confine(g->ir, s, values);
  return s;
}

static stage *add_counting_gather(stream_graph *g, const flow *moved) {
  stage *s = add_ordered_stage(g, moved, 1, 2);
  g->end = "SCLK_INC counts in order, so what it fetches is only known afterwards";
  return graph_add_destination(g, s, flow_copy(g->ir, moved)) ? s : NULL;
}

/* The rank of the offsets, where the call's other streams tell it; or 0. */
static int rank_of_offsets(stream_graph *g, bool gathers) {
  const stream_call *call = g->step->call;
  int rank = graph_known_rank(g, &call->operands.items[gathers ? 2 : 1]);
  if (rank || call->operands.count < 3)
    return rank;
  const stream_operand *moved = &call->operands.items[gathers ? 0 : 2];
  return gathers && moved->is_connector ? 0 : graph_known_rank(g, moved);
}

bool graph_add_transfer(stream_graph *g) {
  const stream_call *call = g->step->call;
  bool gathers = call->kind == STREAM_GATHER;
  const flow *base = graph_source(g, gathers, 0);
  const flow *offsets = base ? graph_source(g, gathers + 1, rank_of_offsets(g, gathers)) : NULL;
  if (!offsets)
    return false;
  if (offsets->rank + base->item_rank > STREAM_MAX_RANK)
    return graph_refuse(g, "it has too many dimensions");
  const flow *moved = gathered_flow(g, base, offsets);
  stage *s = !gathers     ? add_scatter(g, moved)
             : call->fold ? add_counting_gather(g, moved)
                          : graph_add_copy(g, moved);
  if (!s)
    return false;
  s->transfer = moved;
  bool computes = call->fold || call->operands.count == 2;
  if (offsets->item_type.kind == IR_OPAQUE || (computes && base->item_type.kind == IR_OPAQUE))
    return graph_refuse(g, "its items are not integers, floats or doubles");
  return true;
}

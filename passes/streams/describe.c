/* Says in words how a chain runs. */
#include "passes/streams/entry.h"

#include "passes/ir/print.h"

enum {
  MOST_NAMES = 8
};

const char *describe_chain(const chain_writer *w, const char *loops) {
  const stream_graph *g = w->plan->graph;
  text out = text_create(ir_arena(w->ir));
  int count = g->stages.count;
  for (int i = 0; i < count && i < MOST_NAMES; i++)
    text_add(&out, "%s'%s'",
             i == 0           ? ""
             : i == count - 1 ? " and "
                              : ", ",
             g->stages.items[i]->step->call->name);
  if (count > MOST_NAMES)
    text_add(&out, " and %d more calls", count - MOST_NAMES);
  int phases = w->plan->phases.count;
  loops = loops && *loops ? loops : "one element at a time";
  if (phases == 0)
    text_add(&out, " left out, as no result is used");
  else if (phases == 1)
    text_add(&out, " %s one loop; %s", count > 1 ? "fused into" : "as", loops);
  else
    text_add(&out, " fused into %d loops over each tile; %s", phases, loops);
  return out.bytes;
}

static void add_tile(text *out, const chain_writer *w) {
  const char *separator = "";
  for (int d = 0; d < w->main->rank; d++) {
    if (w->tile[d]) {
      text_add(out, "%s%ld", *separator ? separator : " of a tile of ", (long)w->tile[d]);
      separator = " by ";
    }
  }
}

static void add_fate(text *out, const chain_writer *w, const stage *s, int port,
                     const char *why_stored) {
  const stage_plan *placed = &w->plan->stages[s->number];
  if (s->ports[port].role == STREAM_MOUT) {
    text_add(out, "is stored, because it is pushed to");
  } else if (placed->is_stored[port]) {
    text_add(out, "is stored, because %s", placed->why_stored ? placed->why_stored : why_stored);
  } else if (stage_is_ordered(s)) {
    text_add(out, "is not read, and is never stored");
  } else if (!s->step->body) {
    text_add(out, "is an index map, and is never stored");
  } else if (placed->place == PLACE_NOWHERE) {
    text_add(out, "is not read, and is never computed");
  } else if (placed->place == PLACE_RECOMPUTED) {
    text_add(out, "is computed where it is read, and is never stored");
  } else if (placed->is_buffered[port]) {
    int64_t rows = w->plan->phases.items[placed->phase].range.hi[0] - placed->oldest_row + 1;
    text_add(out, "is kept in %ld row%s", w->main->rank > 1 ? (long)rows : 1L,
             w->main->rank > 1 && rows > 1 ? "s" : "");
    add_tile(out, w);
  } else {
    text_add(out, "stays in registers, and is never stored");
  }
}

const char *describe_connectors(const chain_writer *w, const char *why_stored) {
  text out = text_create(ir_arena(w->ir));
  list_each (s, w->plan->graph->stages) {
    for (int port = 0; port < (*s)->port_count; port++) {
      const stream_call *call = (*s)->step->call;
      if (!(*s)->ports[port].output && (*s)->ports[port].role != STREAM_MOUT)
        continue;
      text_add(&out, "  connector '%s' from '%s' ", call->operands.items[port].name, call->name);
      add_fate(&out, w, *s, port, why_stored);
      text_add(&out, "\n");
    }
  }
  return out.length ? out.bytes : NULL;
}

static void add_stage(text *out, const chain_writer *w, const stage *s) {
  const stage_plan *placed = &w->plan->stages[s->number];
  text_add(out, "stage %d: %s on ", s->number, s->step->call->name);
  for (int d = 0; d < s->rank; d++) {
    text_add(out, "[");
    ir_print_expr(out, s->before[d]);
    text_add(out, " .. ");
    ir_print_expr(out, ir_sub(w->ir, s->shape[d], s->after[d]));
    text_add(out, ")");
  }
  if (placed->place == PLACE_IN_PHASE)
    text_add(out, ", in phase %d", placed->phase);
  else if (placed->place == PLACE_RECOMPUTED)
    text_add(out, ", recomputed");
  text_add(out, "\n");
}

const char *describe_plan(const chain_writer *w) {
  const chain_plan *plan = w->plan;
  text out = text_create(ir_arena(w->ir));
  list_each (s, plan->graph->stages)
    add_stage(&out, w, *s);
  for (int number = plan->phases.count; number-- > 1;) {
    const offset_box *range = &plan->phases.items[number].range;
    text_add(&out, "phase %d is needed at offsets ", number);
    for (int d = 0; d < w->main->rank; d++)
      text_add(&out, "[%ld, %ld]", (long)range->lo[d], (long)range->hi[d]);
    text_add(&out, "\n");
  }
  list_each (r, plan->graph->requirements) {
    text_add(&out, "requires ");
    ir_print_expr(&out, r->holds);
    text_add(&out, ", or else %s\n", r->cause);
  }
  return out.bytes;
}

/* Builds the graph of a call only to see what it requires. */
#include "passes/streams/foresight.h"

/* A larger connector may not get its memory, and then keeps its old shape. */
static const int64_t surely_small_count = INT32_MAX;

static const ir_expr *connector_of(const stream_step *step, int operand) {
  const stream_operand *given = &step->call->operands.items[operand];
  return given->is_connector ? step->values[given->base] : NULL;
}

static bool is_required(const stream_graph *g, const ir_expr *holds) {
  list_each (known, g->requirements)
    if (known->holds == holds)
      return true;
  return false;
}

/* Of the graph's calls, given what `done` requires. */
static fault_risk risk_in(const stream_graph *g, const stream_graph *done) {
  fault_risk risk = graph_guesses_a_rank(g) ? RISK_OF_SHAPE : RISK_NONE;
  list_each (s, g->stages)
    if ((*s)->transfer)
      return RISK_OF_SHAPE;
  list_each (r, g->requirements)
    if (risk != RISK_OF_SHAPE && !is_required(done, r->holds))
      risk = r->remedy ? RISK_OF_SHAPE : RISK_OF_MEMORY;
  return risk;
}

/* Marks the calls that the last one takes its connectors from, directly or not, and itself. */
static const bool *find_sources(arena *memory, const stream_step *steps, int count) {
  bool *is_source = arena_array(memory, bool, count);
  table wanted = table_create(memory);
  is_source[count - 1] = true;
  for (int n = count; n-- > 0;) {
    const stream_call *call = steps[n].call;
    for (int i = 0; i < call->operands.count; i++) {
      const ir_expr *address = connector_of(&steps[n], i);
      if (address && stream_role_writes(stream_operand_role(call, i))) {
        is_source[n] |= table_get(&wanted, address) != NULL;
        table_put(&wanted, address, NULL);
      }
    }
    for (int i = 0; is_source[n] && i < call->operands.count; i++)
      if (connector_of(&steps[n], i) && stream_role_reads(stream_operand_role(call, i)))
        table_put(&wanted, connector_of(&steps[n], i), call);
  }
  return is_source;
}

fault_risk risk_of_fault(const stream_graph *done, const stream_step *steps, int count) {
  const bool *is_source = find_sources(ir_arena(done->ir), steps, count);
  stream_graph g = graph_create(done->ir, NULL);
  for (int n = 0; n < count; n++)
    if (is_source[n] && !graph_add(&g, &steps[n]))
      return RISK_OF_SHAPE;
  return risk_in(&g, done);
}

/* ---- Known shapes */

known_shapes shapes_create(ir_context *ir) {
  return (known_shapes){table_create(ir_arena(ir)), table_create(ir_arena(ir))};
}

known_shapes shapes_copy(const known_shapes *known) {
  return (known_shapes){table_copy(&known->contents), table_copy(&known->is_new)};
}

void shapes_forget(known_shapes *known, const ir_expr *connector) {
  table_put(&known->contents, connector, NULL);
  table_put(&known->is_new, connector, NULL);
}

void shapes_declare(known_shapes *known, const ir_expr *connector) {
  shapes_forget(known, connector);
  table_put(&known->is_new, connector, connector);
}

/* A call that faults leaves its connectors as they were. So one that may fault only gives a shape
   to a connector that was empty: if that stays so, it fits nothing else either. */
static void note_contents(known_shapes *known, const stream_graph *g, const connector *c,
                          bool is_sure) {
  const ir_expr *count = flow_count(g->ir, c->contents);
  is_sure &= count->op == IR_CONSTANT && count->integer <= surely_small_count;
  bool is_known = is_sure || table_get(&known->is_new, c->address);
  shapes_forget(known, c->address);
  table_put(&known->contents, c->address, is_known ? c->contents : NULL);
}

const requirement *shapes_add_call(ir_context *ir, known_shapes *known, const stream_step *step) {
  const stream_call *call = step->call;
  stream_graph g = graph_create(ir, NULL), nothing = graph_create(ir, NULL);
  g.step = step;
  for (int i = 0; i < call->operands.count; i++)
    if (connector_of(step, i))
      graph_connector(&g, &call->operands.items[i])->contents =
          table_get(&known->contents, connector_of(step, i));
  bool has_shapes = graph_add(&g, step) && !graph_guesses_a_rank(&g);
  list_each (r, g.requirements)
    has_shapes &= !ir_is_constant(r->holds, 0);
  for (int i = 0; i < call->operands.count; i++) {
    if (!connector_of(step, i) || !stream_role_writes(stream_operand_role(call, i)))
      continue;
    const connector *c = graph_connector(&g, &call->operands.items[i]);
    if (has_shapes && c->writer)
      note_contents(known, &g, c, risk_in(&g, &nothing) == RISK_NONE);
    else
      shapes_forget(known, c->address);
  }
  return graph_certain_fault(&g);
}

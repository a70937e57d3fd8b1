/* Fusion interleaves the calls' reads and writes, and must not show. This finds what may not
   overlap, and either requires that at run time or refuses. */
#include "passes/streams/plan.h"

enum {
  MOST_OVERLAP_TESTS = 400
};

static memory_access access_to(chain_plan *plan, const stage *s, const flow *memory) {
  return (memory_access){memory->name, memory, memory->base, flow_span(plan->ir, memory),
                         .stage = s->number};
}

void plan_add_read(chain_plan *plan, const stage *s, const flow *memory, bool is_pointwise) {
  if (!memory->base)
    return; /* A connector's store is apart from everything, and is never written in place. */
  list_each (known, plan->accesses)
    if (known->memory == memory && known->stage == s->number && !known->writes &&
        known->is_pointwise == is_pointwise)
      return;
  memory_access read = access_to(plan, s, memory);
  read.is_pointwise = is_pointwise;
  list_push(ir_arena(plan->ir), plan->accesses, read);
}

void plan_add_write(chain_plan *plan, const stage *s, const stage_port *port) {
  memory_access write = access_to(plan, s, port->memory);
  bool reduces = stream_role_reduces(port->role);
  write.writes = true;
  write.is_pointwise = !reduces && !port->is_spooled;
  write.is_collected = reduces && port->is_spooled;
  write.is_last = reduces && ir_is_constant(flow_count(plan->ir, port->memory), 1);
  list_push(ir_arena(plan->ir), plan->accesses, write);
}

static void add_read(chain_plan *plan, const stage *s, const char *name, ir_expr *pointer,
                     ir_expr *start, ir_expr *end) {
  address_span span = {ir_add(plan->ir, pointer, start), ir_add(plan->ir, pointer, end)};
  list_push(ir_arena(plan->ir), plan->accesses,
            (memory_access){.name = name, .base = pointer, .span = span, .stage = s->number});
}

void plan_add_constant(chain_plan *plan, const stage *s, const flow *f, const flow_edge *edge) {
  if (edge->mode == STREAM_CONSTANT)
    add_read(plan, s, "the constant", edge->constant, ir_number(plan->ir, 0),
             ir_number(plan->ir, edge->one_item ? f->item_bytes : flow_element_bytes(f)));
}

static const char *call_name(const chain_plan *plan, int number) {
  return plan->graph->stages.items[number]->step->call->name;
}

static bool may_alias(const chain_plan *plan, ir_expr *a, ir_expr *b) {
  return a == b || plan->oracle->may_alias(plan->oracle->data, a, b);
}

/* A result that is written after the loops comes after all that the calls up to its own do. */
static bool is_in_order(const memory_access *write, int other_stage) {
  return write->is_last && other_stage <= write->stage;
}

/* ---- Pointer parameters */

static const body_reach *reach_of(const kernel_body *body, const ir_expr *pointer) {
  list_each (reach, body->reaches)
    if (reach->pointer == pointer)
      return reach;
  return NULL;
}

static bool refuse_reach(chain_plan *plan, const stage *s, const char *through,
                         const memory_access *write, const char *remedy) {
  return plan_refuse(plan, arena_format(ir_arena(plan->ir),
                                        "'%s' may read '%s', which '%s' writes, through %s%s",
                                        s->step->call->name, write->name,
                                        call_name(plan, write->stage), through, remedy));
}

/* For a pointer whose reach is not known. The stage's own outputs may only be reached through a
   pointer that points into them; those of other stages through any. */
static bool check_pointer(chain_plan *plan, const stage *s, const stream_parameter *parameter,
                          ir_expr *pointer) {
  ir_context *ir = plan->ir;
  list_each (write, plan->accesses) {
    if (!write->writes || is_in_order(write, s->number) || !may_alias(plan, pointer, write->base))
      continue;
    if (write->stage != s->number && (!parameter->is_restrict || pointer == write->base))
      return refuse_reach(plan, s, arena_format(ir_arena(ir), "'%s'", parameter->name), write,
                          "; if it never does, declare that pointer 'restrict'");
    const address_span *whole = &write->memory->whole;
    graph_require(
        plan->graph, ir_or(ir, ir_lt(ir, pointer, whole->start), ir_le(ir, whole->end, pointer)),
        arena_format(ir_arena(ir), "'%s' points into '%s'", parameter->name, write->name), NULL);
  }
  return true;
}

static bool check_pointers(chain_plan *plan, const stage *s) {
  const stream_call *call = s->step->call;
  const kernel_body *body = s->step->body;
  for (int i = 0; i < s->port_count; i++) {
    const stream_parameter *parameter = &call->kernel->parameters[i];
    ir_expr *pointer = s->step->values[call->operands.items[i].base];
    if (parameter->role != STREAM_PLAIN || pointer->type.kind != IR_POINTER)
      continue;
    const body_reach *reach = reach_of(body, pointer);
    if (reach && reach->start && !body->reads_anywhere)
      add_read(plan, s, parameter->name, pointer, reach->start, reach->end);
    else if ((reach || body->reads_anywhere) && !check_pointer(plan, s, parameter, pointer))
      return false;
  }
  list_each (write, plan->accesses)
    if (body->reads_anywhere && write->writes && write->stage != s->number &&
        !is_in_order(write, s->number))
      return refuse_reach(plan, s, "a pointer that it loads or a function that it calls", write,
                          "");
  return true;
}

/* ---- Arrays */

/* Whether the two would be read and written element for element, if they began at one address. */
static ir_expr *in_step(const chain_plan *plan, const memory_access *a, const memory_access *b) {
  ir_context *ir = plan->ir;
  if (!a->is_pointwise || !b->is_pointwise)
    return ir_truth(ir, false);
  const flow *x = a->memory, *y = b->memory;
  bool same = x->rank == y->rank && x->item_rank == y->item_rank && x->item_bytes == y->item_bytes;
  for (int d = 0; same && d < x->item_rank; d++)
    same = x->item_shape[d] == y->item_shape[d];
  ir_expr *holds = ir_and(ir, ir_truth(ir, same), ir_eq(ir, x->address, y->address));
  for (int d = 0; same && d < x->rank + x->item_rank; d++)
    holds = ir_and(ir, holds, ir_eq(ir, x->stride[d], y->stride[d]));
  return holds;
}

static bool keep_their_order(const memory_access *write, const memory_access *other) {
  if ((write->is_last || write->is_collected) && (other->is_last || other->is_collected)) {
    const memory_access *earlier = write->stage < other->stage ? write : other;
    const memory_access *later = earlier == write ? other : write;
    return write->is_last && other->is_last && (later->is_collected || !earlier->is_collected);
  }
  return is_in_order(write, other->stage) || is_in_order(other, write->stage) ||
         (other->is_first && other->stage <= write->stage);
}

static bool check_pair(chain_plan *plan, const memory_access *write, const memory_access *other) {
  ir_context *ir = plan->ir;
  if (keep_their_order(write, other) || !may_alias(plan, write->base, other->base))
    return true;
  ir_expr *together = in_step(plan, write, other);
  if (ir_is_constant(together, 1))
    return true;
  if (write->base == other->base &&
      (write->stage != other->stage || write->span.start == other->span.start))
    return plan_refuse(plan, arena_format(ir_arena(ir),
                                          "'%s' writes '%s' while '%s' uses other elements of it",
                                          call_name(plan, write->stage), write->name,
                                          call_name(plan, other->stage)));
  ir_expr *apart = ir_or(ir, ir_le(ir, write->span.end, other->span.start),
                         ir_le(ir, other->span.end, write->span.start));
  graph_require(plan->graph, ir_or(ir, apart, together),
                arena_format(ir_arena(ir), "'%s' and '%s' overlap", other->name, write->name),
                NULL);
  return true;
}

static bool is_written(const connector *c) {
  return c->writer || c->is_pushed;
}

/* Connector parameters are references, so two of them may be one. */
static void require_distinct_connectors(chain_plan *plan) {
  stream_graph *g = plan->graph;
  list_each (a, g->connectors)
    for (connector **b = g->connectors.items; b < a; b++)
      if ((is_written(*a) || is_written(*b)) && may_alias(plan, (*a)->address, (*b)->address))
        graph_require(g, ir_binary(plan->ir, IR_NE, (*a)->address, (*b)->address),
                      arena_format(ir_arena(plan->ir), "'%s' and '%s' are one connector",
                                   (*a)->name, (*b)->name),
                      NULL);
}

bool plan_check_hazards(chain_plan *plan) {
  int first_test = plan->graph->requirements.count;
  list_each (s, plan->graph->stages) {
    const stage_plan *placed = &plan->stages[(*s)->number];
    if ((*s)->step->body && (placed->place != PLACE_NOWHERE || placed->is_checked) &&
        !check_pointers(plan, *s))
      return false;
  }
  list_each (write, plan->accesses) {
    list_each (other, plan->accesses)
      if (write->writes && (!other->writes || other < write) && !check_pair(plan, write, other))
        return false;
    if (plan->graph->requirements.count - first_test > MOST_OVERLAP_TESTS)
      return plan_refuse(plan, "too many of their arrays would have to be tested for overlap");
  }
  require_distinct_connectors(plan);
  return true;
}

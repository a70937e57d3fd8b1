/* Places each stage, from the last to the first, by the ways in which it is read. */
#include "passes/streams/plan.h"

#include <string.h>

enum {
  /* The most operations that recomputing may add for each element: where a ring of rows would
     serve instead, and where the connector would otherwise be stored. */
  EXTRA_WORK_BEFORE_RING = 4,
  EXTRA_WORK_BEFORE_STORE = 64,
  MOST_RECOMPUTED_CODE = 4000,
  /* GCC's time grows faster than the number of loops in a function. */
  MOST_PHASES = 16,
  CHEAPEST_COST = 4,
  MOST_COPIES_OF_CHEAPEST = 64,
  /* What an unknown number of copies counts as. */
  USUAL_COPIES = 8,
  MOST_COUNTED = 1 << 20
};

bool plan_refuse(chain_plan *plan, const char *obstacle) {
  plan->obstacle = obstacle;
  return false;
}

static int64_t times(int64_t a, int64_t b) {
  return b >= MOST_COUNTED || a * b >= MOST_COUNTED ? MOST_COUNTED : a * b;
}

static int64_t smaller(int64_t a, int64_t b) {
  return a < b ? a : b;
}

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

/* ---- Following a use back through the maps */

static int extend_path(chain_plan *plan, int from, const flow *through) {
  for (int i = 0; i < plan->paths.count; i++)
    if (plan->paths.items[i].from == from && plan->paths.items[i].through == through)
      return i + 1;
  list_push(ir_arena(plan->ir), plan->paths, (path_step){from, through});
  return plan->paths.count;
}

static void scatter_use(flow_use *use, const flow *f, int64_t work) {
  if (use->is_near)
    use->through = f->maker;
  use->is_near = use->is_pointwise = false;
  use->work = times(use->work, work);
}

static bool is_bounded(const flow_axis *axis) {
  return axis->low.mode != STREAM_HALO || axis->high.mode != STREAM_HALO;
}

static void pass_axis(flow_use *use, const flow *f, int d) {
  const flow_axis *axis = &f->axes[d];
  if (axis->kind == AXIS_REPLICATE || axis->kind == AXIS_REPEAT) {
    scatter_use(use, f, axis->step->op == IR_CONSTANT ? axis->step->integer : USUAL_COPIES);
    return;
  }
  if (axis->kind != AXIS_WINDOWS || !ir_is_constant(axis->step, 1) ||
      axis->start->op != IR_CONSTANT) {
    scatter_use(use, f, 1);
    return;
  }
  int64_t lo = axis->start->integer, hi = lo + axis->width - 1;
  if (lo == 0 && hi == 0)
    return;
  if (axis->low.mode == STREAM_PERIODIC || axis->high.mode == STREAM_PERIODIC)
    scatter_use(use, f, 1);
  if (is_bounded(axis)) {
    /* A clamped or mirrored index is no further from the window's own element than it was. */
    int64_t centre = lo - axis->left, radius = larger(centre - lo, hi - centre);
    lo = centre - radius;
    hi = centre + radius;
  }
  if (use->is_pointwise)
    use->through = f->maker;
  use->is_pointwise = false;
  use->box.lo[d] += lo;
  use->box.hi[d] += hi;
}

/* `most_reads` is how many places of a window can be read at all. */
static void pass_axes(chain_plan *plan, const stage *reader, flow_use *use, const flow *f,
                      int64_t most_reads) {
  int64_t places = 1, overlapping = 1;
  for (int d = 0; d < f->rank; d++) {
    pass_axis(use, f, d);
    places = times(places, f->axes[d].width);
    overlapping = times(overlapping, ir_is_constant(f->axes[d].step, 1) ? f->axes[d].width : 1);
    plan_add_constant(plan, reader, f->source, &f->axes[d].low);
    plan_add_constant(plan, reader, f->source, &f->axes[d].high);
  }
  use->copies = times(use->copies, smaller(places, most_reads));
  use->work = times(use->work, smaller(overlapping, most_reads));
}

static void add_use(chain_plan *plan, const flow *f, flow_use use) {
  stage_plan *producer = &plan->stages[f->producer->number];
  use.port = f->parameter;
  list_each (known, producer->uses)
    if (known->phase == use.phase && known->path == use.path && known->port == use.port)
      return;
  list_push(ir_arena(plan->ir), producer->uses, use);
}

static bool follow(chain_plan *plan, const stage *reader, const flow *f, flow_use use,
                   int64_t most_reads) {
  if (f->kind == FLOW_MEMORY) {
    plan_add_read(plan, reader, f, use.is_pointwise && use.phase == 0 && !f->is_deferred);
    return true;
  }
  if (f->kind == FLOW_KERNEL) {
    add_use(plan, f, use);
    return true;
  }
  if (f->kind == FLOW_GATHERED) {
    plan_add_read(plan, reader, f->table, false);
    return follow(plan, reader, f->source, use, MOST_COUNTED);
  }
  if (f->kind == FLOW_AXES) {
    pass_axes(plan, reader, &use, f, most_reads);
  } else if (f->kind == FLOW_SOA) {
    scatter_use(&use, f, 1);
    use.copies = times(use.copies, f->item_shape[0]);
  } else {
    int64_t choices = f->other ? 2 : flow_element_bytes(f->source) / flow_element_bytes(f);
    if (f->kind == FLOW_FLATTENED && f->source->kind == FLOW_MEMORY)
      choices = 1;
    scatter_use(&use, f, choices);
    use.copies = times(use.copies, choices);
  }
  if (use.copies > MOST_RECOMPUTED_CODE)
    return plan_refuse(plan, "its code would grow too large");
  if (!use.is_pointwise)
    use.path = extend_path(plan, use.path, f);
  return follow(plan, reader, f->source, use, MOST_COUNTED) &&
         (!f->other || follow(plan, reader, f->other, use, MOST_COUNTED));
}

static int64_t cells_read(const stage *s, int port) {
  if (!s->step->body)
    return MOST_COUNTED;
  int64_t count = 0;
  list_each (cell, s->step->body->cells)
    count += cell->slot == port && cell->is_read;
  return count;
}

/* Passes one use of a stage on to all that it reads. */
static bool follow_inputs(chain_plan *plan, const stage *s, flow_use use) {
  for (int i = 0; i < s->port_count; i++)
    if (s->ports[i].input && cells_read(s, i) > 0 &&
        !follow(plan, s, s->ports[i].input, use, cells_read(s, i)))
      return false;
  return true;
}

/* ---- Placing a stage */

static bool same_domain(const chain_plan *plan, const stage *a, const stage *b) {
  bool same = a->rank == b->rank;
  for (int d = 0; same && d < a->rank; d++)
    same = graph_extent(plan->graph, a->shape[d]) == graph_extent(plan->graph, b->shape[d]) &&
           a->before[d] == b->before[d] && a->after[d] == b->after[d];
  return same;
}

static flow_use own_use(int number) {
  return (flow_use){.phase = number, .is_pointwise = true, .is_near = true, .copies = 1, .work = 1};
}

static bool join_phase(chain_plan *plan, const stage *s, int number) {
  stage_plan *placed = &plan->stages[s->number];
  placed->place = PLACE_IN_PHASE;
  placed->phase = number;
  placed->oldest_row = plan->phases.items[number].range.hi[0];
  list_each (use, placed->uses) {
    if (use->phase == number)
      continue;
    placed->is_buffered[use->port] = true;
    placed->oldest_row =
        smaller(placed->oldest_row, plan->phases.items[use->phase].range.hi[0] + use->box.lo[0]);
  }
  return follow_inputs(plan, s, own_use(number));
}

static bool is_pointwise_in(const stage_plan *placed, int number) {
  list_each (use, placed->uses)
    if (use->phase > number || (use->phase == number && !use->is_pointwise))
      return false;
  return true;
}

static bool is_read_only_by(const stage_plan *placed, int number) {
  list_each (use, placed->uses)
    if (use->phase != number)
      return false;
  return is_pointwise_in(placed, number);
}

static const char *read_name(const stage *s, const flow_use *use) {
  return s->ports[use->port].output->name;
}

static bool place_in_main_phase(chain_plan *plan, const stage *s) {
  const stage_plan *placed = &plan->stages[s->number];
  arena *memory = ir_arena(plan->ir);
  if (plan->phases.count == 0)
    list_push(memory, plan->phases, (phase){.founder = s});
  const stage *founder = plan->phases.items[0].founder;
  if (!same_domain(plan, s, founder))
    return plan_refuse(plan,
                       arena_format(memory, "the results of '%s' and '%s' cover different elements",
                                    s->step->call->name, founder->step->call->name));
  if (!is_read_only_by(placed, 0) && placed->why_stored)
    return plan_refuse(plan, placed->why_stored);
  if (!is_read_only_by(placed, 0))
    return plan_refuse(plan, arena_format(memory,
                                          "'%s' has a result that outlives the calls, and is "
                                          "read at other positions too",
                                          s->step->call->name));
  for (int i = 0; i < s->port_count; i++)
    if (s->ports[i].memory)
      plan_add_write(plan, s, &s->ports[i]);
  return join_phase(plan, s, 0);
}

static bool place_in_ring(chain_plan *plan, const stage *s) {
  const stage_plan *placed = &plan->stages[s->number];
  offset_box range = {0};
  list_each (use, placed->uses) {
    const offset_box *reader = &plan->phases.items[use->phase].range;
    bool is_first = use == placed->uses.items;
    for (int d = 0; d < s->rank; d++) {
      int64_t lo = reader->lo[d] + use->box.lo[d], hi = reader->hi[d] + use->box.hi[d];
      range.lo[d] = is_first ? lo : smaller(range.lo[d], lo);
      range.hi[d] = is_first ? hi : larger(range.hi[d], hi);
    }
  }
  for (int number = 1; number < plan->phases.count; number++) {
    const phase *p = &plan->phases.items[number];
    if (memcmp(&p->range, &range, sizeof range) == 0 && same_domain(plan, s, p->founder) &&
        is_pointwise_in(placed, number))
      return join_phase(plan, s, number);
  }
  if (plan->phases.count == MOST_PHASES)
    return plan_refuse(plan, "the chain has too many stencils for one nest");
  list_push(ir_arena(plan->ir), plan->phases, (phase){s, range});
  return join_phase(plan, s, plan->phases.count - 1);
}

static bool recompute(chain_plan *plan, const stage *s) {
  stage_plan *placed = &plan->stages[s->number];
  placed->place = PLACE_RECOMPUTED;
  list_each (use, placed->uses) {
    flow_use passed = *use;
    /* Its inputs are read when an element is asked for, not in the order of the calls. */
    passed.is_pointwise = false;
    if (!follow_inputs(plan, s, passed))
      return false;
  }
  return true;
}

static bool is_first_on_path(const stage_plan *placed, const flow_use *use) {
  for (const flow_use *earlier = placed->uses.items; earlier < use; earlier++)
    if (earlier->phase == use->phase && earlier->path == use->path)
      return false;
  return true;
}

static bool place_by_uses(chain_plan *plan, const stage *s) {
  const stage_plan *placed = &plan->stages[s->number];
  if (is_read_only_by(placed, placed->uses.items[0].phase))
    return join_phase(plan, s, placed->uses.items[0].phase);
  int64_t work = 0, copies = 0, cost = s->step->body->cost;
  const flow_use *far = NULL;
  list_each (use, placed->uses) {
    work += is_first_on_path(placed, use) ? use->work : 0;
    copies += is_first_on_path(placed, use) ? use->copies : 0;
    far = use->is_near ? far : use;
  }
  bool is_small = copies == 1 || copies * cost <= MOST_RECOMPUTED_CODE;
  bool is_cheap = (work - 1) * cost <= (far ? EXTRA_WORK_BEFORE_STORE : EXTRA_WORK_BEFORE_RING);
  bool is_favoured =
      plan->favours_recomputing && cost <= CHEAPEST_COST && copies <= MOST_COPIES_OF_CHEAPEST;
  if ((is_small && is_cheap) || is_favoured)
    return recompute(plan, s);
  if (!far)
    return place_in_ring(plan, s);
  return plan_refuse(plan, arena_format(ir_arena(plan->ir),
                                        "'%s' is read from afar through %s, and would cost too "
                                        "much to recompute",
                                        read_name(s, far), far->through));
}

bool stage_fills_element(const stage *s, int port) {
  if (!s->step->body)
    return true;
  int64_t bytes = 0;
  list_each (cell, s->step->body->cells)
    if (cell->slot == port && cell->after)
      bytes += ir_type_bytes(cell->type);
  return bytes == flow_element_bytes(s->ports[port].output);
}

static bool place_stage(chain_plan *plan, const stage *s) {
  const stage_plan *placed = &plan->stages[s->number];
  bool has_result = false;
  for (int i = 0; i < s->port_count; i++) {
    has_result |= s->ports[i].memory || s->ports[i].is_spooled || placed->is_stored[i];
    if (s->ports[i].role == STREAM_INOUT && s->ports[i].output && !stage_fills_element(s, i))
      return plan_refuse(plan, arena_format(ir_arena(plan->ir),
                                            "'%s' updates part of each element of '%s'",
                                            s->step->call->name, s->ports[i].output->name));
  }
  if (has_result)
    return place_in_main_phase(plan, s);
  return placed->uses.count == 0 || place_by_uses(plan, s);
}

/* ---- The plan */

static const char *why_kept_for_fault(ir_context *ir, const char *name) {
  return arena_format(ir_arena(ir),
                      "a later call that overwrites '%s' may fault, and must then leave it as it "
                      "was; declare it in a block that ends before that call",
                      name);
}

static void require_no_handler(stream_graph *g, const connector *c) {
  ir_callee callee = {.name = "sclk_has_handler_", .effect = IR_EFFECT_READS};
  ir_expr *has_handler = ir_call(g->ir, ir_bool(), ir_intern_callee(g->ir, &callee), 0, NULL);
  graph_require(g, ir_not(g->ir, has_handler),
                arena_format(ir_arena(g->ir), "an error handler is set, and %s",
                             why_kept_for_fault(g->ir, c->name)),
                NULL);
}

static void find_stored(chain_plan *plan) {
  list_each (entry, plan->graph->connectors) {
    connector *c = *entry;
    if (!c->writer)
      continue;
    connector_future future = plan->oracle->future_of(plan->oracle->data, plan->graph, c->address);
    if (future == FUTURE_READ_IF_HANDLED)
      require_no_handler(plan->graph, c);
    stage_plan *writer = &plan->stages[c->writer->number];
    writer->is_stored[c->port] = future >= FUTURE_READ_AFTER_FAULT;
    if (future == FUTURE_READ_AFTER_FAULT)
      writer->why_stored = why_kept_for_fault(plan->ir, c->name);
  }
}

static void start_plan(chain_plan *plan, stream_graph *graph, const stream_oracle *oracle) {
  arena *memory = ir_arena(graph->ir);
  *plan = (chain_plan){.ir = graph->ir, .graph = graph, .oracle = oracle};
  plan->stages = arena_array(memory, stage_plan, graph->stages.count);
  list_each (s, graph->stages) {
    plan->stages[(*s)->number].is_stored = arena_array(memory, bool, (*s)->port_count);
    plan->stages[(*s)->number].is_buffered = arena_array(memory, bool, (*s)->port_count);
  }
}

static bool writes_array(const stage *s) {
  for (int i = 0; i < s->port_count; i++)
    if (s->ports[i].memory && stream_role_writes(s->ports[i].role))
      return true;
  return false;
}

/* Places what the offsets are computed from. Returns whether that is cheap, and writes nothing. */
static bool place_check(chain_plan *check) {
  const stage *checked = check->checked;
  list_push(ir_arena(check->ir), check->phases, (phase){.founder = checked});
  check->stages[checked->number].place = PLACE_IN_PHASE;
  bool is_placed = follow(check, checked, checked->transfer->source, own_use(0), MOST_COUNTED);
  int cost = 0;
  for (int i = checked->number; is_placed && i-- > 0;) {
    const stage *s = check->graph->stages.items[i];
    if (check->stages[i].uses.count == 0)
      continue;
    cost += s->step->body->cost;
    is_placed = !writes_array(s) && place_by_uses(check, s);
  }
  return is_placed && cost <= EXTRA_WORK_BEFORE_STORE && check->phases.count == 1;
}

static bool plan_check_of(chain_plan *plan, const stage *s) {
  arena *memory = ir_arena(plan->ir);
  chain_plan *check = arena_new(memory, chain_plan);
  start_plan(check, plan->graph, plan->oracle);
  check->checked = s;
  if (!place_check(check))
    return plan_refuse(plan, arena_format(memory,
                                          "'%s' checks all its offsets first, and these cannot be "
                                          "computed twice at little cost",
                                          s->step->call->name));
  for (int i = 0; i < s->number; i++)
    plan->stages[i].is_checked |= check->stages[i].place != PLACE_NOWHERE;
  list_each (access, check->accesses) {
    access->is_first = true;
    access->is_pointwise = false;
    list_push(memory, plan->accesses, *access);
  }
  list_push(memory, plan->checks, check);
  return true;
}

bool plan_chain(chain_plan *plan, stream_graph *graph, const stream_oracle *oracle,
                bool favours_recomputing) {
  start_plan(plan, graph, oracle);
  plan->favours_recomputing = favours_recomputing;
  find_stored(plan);
  for (int i = graph->stages.count; i-- > 0;)
    if (!place_stage(plan, graph->stages.items[i]))
      return false;
  list_each (s, graph->stages)
    if ((*s)->transfer && !plan_check_of(plan, *s))
      return false;
  return plan_check_hazards(plan);
}

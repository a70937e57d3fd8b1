/* The shape of a vector loop: several vectors at a time, then single ones, then a masked vector or
   scalars for the rest. A loop with edges runs its interior that way, between two runs of a plainer
   loop that does everything that the original does. */
#include "passes/vector/lockstep.h"

enum {
  /* Sizes, in instructions, that bound the code of one loop. */
  MAX_COPIED_SIZE = 1200,
  MAX_SIZE_FOR_OWN_COPIES = 100,
  MAX_SIZE_FOR_HALF = 60,
  SIZE_OF_A_TINY_BODY = 5,
  MAX_SIZE_WITH_TWO_FORMS = 300,
  /* Where the plan leaves it open, for a body whose sums would wait on themselves. */
  USUAL_COPIES = 4,
  /* With fewer lanes, what is left over is not worth half a vector. */
  LANES_WORTH_HALVING = 16,
  /* Shorter loops lose more by aligning their vectors than they gain; with floats to reduce, so do
     somewhat longer ones. */
  VECTORS_WORTH_ALIGNING = 16,
  REDUCED_VECTORS_WORTH_ALIGNING = 64,
};

/* One version of the body, and how it is best run. */
typedef struct {
  ir_block scalar;
  ir_block predicated;
  int64_t period;
  ir_expr *phase;
  int lane_bits;
  int lanes; /* of one vector; 0 if it stays scalar */
  int copies;
  int64_t cost; /* of as many iterations as a vector has bytes */
  bool masks_rest;
  bool masks_freely; /* whether masking is about as fast for whole vectors too */
  int64_t size;      /* of the code for one vector */
} body_form;

typedef struct {
  vectoriser *v;
  ir_context *ir;
  const ir_stmt *loop;
  ir_var *first; /* counts the vectors' first lanes */
  reduction_set reductions;
} shaper;

/* The body for that many lanes, which stop at `limit` if that is given. */
static bool widen_body(shaper *s, const body_form *form, int lanes, ir_expr *limit, lockstep *l,
                       ir_block *result) {
  ir_context *ir = s->ir;
  ir_expr *first = ir_use(ir, s->first);
  bool periodic = form->period > 1 && lanes % form->period == 0;
  if (periodic) {
    ir_expr *shifted = ir_add(ir, first, form->phase);
    ir_expr *turns = ir_binary(ir, IR_FLOOR_DIV, shifted, ir_number(ir, form->period));
    first = ir_sub(ir, ir_scale(ir, turns, form->period), form->phase);
  }
  ir_expr *lane = ir_sub(ir, ir_use(ir, s->loop->var), first);
  ir_block body = form->predicated;
  if (!privatise_storage(s->v, &body, lane, lanes))
    return false;
  if (limit)
    body = predicate_tail(s->v, s->loop->var, &body, ir_lt(ir, lane, ir_sub(ir, limit, first)));
  *l = (lockstep){.v = s->v,
                  .ir = ir,
                  .counter = s->loop->var,
                  .first = first,
                  .periodic = periodic,
                  .lanes = lanes,
                  .lane_bits = form->lane_bits,
                  .reductions = &s->reductions};
  *result = lockstep_body(l, &body);
  return true;
}

static int power_of_two_within(int64_t limit) {
  int power = 1;
  while (2 * (int64_t)power <= limit)
    power *= 2;
  return power;
}

/* Enough copies to fill a vector of the narrowest type that is stored, since packing two vectors
   into one costs no more than narrowing one. */
static int copies_to_fill(const body_form *form) {
  int copies = 1;
  list_each (each, form->predicated) {
    const ir_stmt *store = *each;
    if (store->kind == IR_STORE && has_vector_form(store->value->type) &&
        copies < form->lane_bits / store->value->type.bits)
      copies = form->lane_bits / store->value->type.bits;
  }
  return copies < USUAL_COPIES ? copies : USUAL_COPIES;
}

/* For a plan that leaves it open. */
static int own_copies(shaper *s, const body_form *form, int64_t size) {
  if (s->reductions.all.count > 0 || facts_of_block(s->ir, &form->scalar).has_loops)
    return USUAL_COPIES;
  /* A unit that masks bytes also narrows a vector by any factor at once. */
  if (s->v->is_fallback || has_masks(s->v, ir_unsigned(8)))
    return 1;
  int copies = copies_to_fill(form);
  return copies == 1 && size <= SIZE_OF_A_TINY_BODY ? 2 : copies;
}

static int choose_copies(shaper *s, const body_form *form, int64_t size) {
  const ir_isa *isa = s->v->isa;
  bool own_choice = s->loop->plan.copies == 0;
  int copies = own_choice ? own_copies(s, form, size) : s->loop->plan.copies;
  while (copies > 1 && copies * size > (own_choice ? MAX_SIZE_FOR_OWN_COPIES : MAX_COPIED_SIZE))
    copies /= 2;
  int most = reductions_max_lanes(&s->reductions) / form->lanes;
  bool holds_all =
      most * size <= MAX_SIZE_FOR_OWN_COPIES &&
      reductions_float_bytes(&s->reductions) <= isa->vector_bytes * isa->vector_registers / 2;
  if (most > 0 && (copies > most || holds_all))
    copies = most;
  if (s->reductions.all.count > 0)
    copies = power_of_two_within(copies);
  ir_block body = form->predicated;
  return privatise_storage(s->v, &body, ir_number(s->ir, 0), copies * form->lanes) ? copies : 1;
}

/* A vector's lanes, or fewer for a loop that is known to be shorter. */
static int choose_lanes(shaper *s, int lane_bits) {
  int lanes = s->v->isa->vector_bytes * 8 / lane_bits;
  int64_t trips;
  if (!linear_distance(&s->v->linear, s->loop->lower, s->loop->upper, &trips) || trips >= lanes)
    return lanes;
  int whole = power_of_two_within(trips);
  return whole < trips && has_masks(s->v, ir_unsigned(8)) ? 2 * whole : whole;
}

/* Tries the body out on one vector, whole and masked. Leaves it scalar if that is cheaper. */
static void try_vectors(shaper *s, body_form *form, int lanes, int64_t scalar_cost) {
  vectoriser *v = s->v;
  ir_block unused = {0};
  reductions_put_start(&s->reductions, &(ir_builder){s->ir, &unused, 0}, lanes);
  lockstep l;
  ir_block whole;
  if (lanes < 2 || !widen_body(s, form, lanes, NULL, &l, &whole))
    return;
  int64_t cost = block_cost(v, &whole) + 1;
  if (cost > lanes * scalar_cost)
    return;
  int64_t size = block_size(v, &whole);
  form->lanes = lanes;
  form->cost = cost * v->isa->vector_bytes / lanes;
  form->copies = choose_copies(s, form, size);
  form->size = size;

  ir_block masked;
  if (v->isa->masked_lane_bits == 0 || !widen_body(s, form, lanes, s->loop->upper, &l, &masked))
    return;
  int64_t masked_cost = block_cost(v, &masked);
  form->masks_rest = !l.scattered && masked_cost <= lanes / 2 * scalar_cost;
  form->masks_freely =
      form->masks_rest && has_masks(v, ir_unsigned(8)) && masked_cost <= cost + cost / 4 + 4;
}

static body_form form_of(shaper *s, const ir_block *body, int64_t period, ir_expr *phase) {
  vectoriser *v = s->v;
  ir_var *counter = s->loop->var;
  body_form form = {.scalar = *body, .period = period, .phase = phase, .copies = 1};
  form.cost = (block_cost(v, body) + 1) * v->isa->vector_bytes;
  ir_block prepared = merge_stores(v, counter, body);
  prepared = unroll_along_rows(v, counter, &prepared);
  int64_t scalar_cost = block_cost(v, &prepared) + 1;
  form.lane_bits = widest_lane_bits(v, counter, &prepared);
  if (has_narrow_data(v, &prepared)) {
    ir_block narrow = narrow_arithmetic(v, counter, &prepared);
    int bits = widest_lane_bits(v, counter, &narrow);
    if (bits < form.lane_bits) {
      prepared = narrow;
      form.lane_bits = bits;
    }
  }
  if (!predicate_body(v, counter, &prepared, &form.predicated))
    return form;
  form.predicated = skip_unneeded_work(v, &form.predicated);
  try_vectors(s, &form, choose_lanes(s, form.lane_bits), scalar_cost);
  return form;
}

/* The call that failed is made again, on a number that makes it fail. */
static void put_errno(const ir_builder *at, root_check root) {
  ir_context *ir = at->ir;
  ir_builder failed = put_when(at, ir_unary(ir, IR_ANY_LANE, ir_use(ir, root.failed)));
  ir_expr *negative = ir_real(ir, root.call->type, -1);
  ir_put_eval(&failed, ir_call(ir, root.call->type, root.call->callee, 1, &negative));
}

typedef struct {
  int lanes;
  bool masked;
  bool once;    /* it is known not to repeat */
  bool fetches; /* it runs most of the loop, and so should fetch ahead */
} vector_step;

static bool is_empty(shaper *s, ir_expr *from, ir_expr *to) {
  int64_t trips;
  return linear_distance(&s->v->linear, from, to, &trips) && trips <= 0;
}

/* Runs as much of the range as the step can, and returns where that ends. */
static ir_expr *put_vectors(shaper *s, const ir_builder *at, const body_form *form,
                            vector_step step, ir_expr *from, ir_expr *to) {
  ir_context *ir = s->ir;
  ir_expr *end = step.masked ? to : put_end_of_groups(s->v, at, from, to, step.lanes);
  if (is_empty(s, from, end))
    return from;
  if (form->lanes > s->v->outcome.lanes)
    s->v->outcome.lanes = form->lanes;
  reductions_put_hold(&s->reductions, at, step.lanes);
  lockstep l = {0};
  ir_block widened = {0};
  widen_body(s, form, step.lanes, step.masked ? to : NULL, &l, &widened);
  ir_block body = {0};
  ir_builder inside = {ir, &body, at->location};
  if (step.fetches) {
    ir_expr *trips = linear_normal(&s->v->linear, ir_sub(ir, to, from));
    prefetch_list streams = find_prefetches(s->v, at, s->loop, &form->scalar, trips);
    put_prefetches(s->v, &inside, streams, s->loop->var, ir_use(ir, s->first), step.lanes);
  }
  put_all(&inside, widened);
  if (l.root.failed)
    ir_put_assign(at, l.root.failed, ir_integer(ir, l.root.failed->type, 0));
  if (step.once) {
    ir_builder once = put_when(at, ir_lt(ir, from, end));
    ir_put_assign(&once, s->first, from);
    put_all(&once, body);
  } else {
    put_loop(at, s->first, from, end, step.lanes)->body = body;
  }
  reductions_put_release(&s->reductions, at);
  if (l.root.failed)
    put_errno(at, l.root);
  return end;
}

/* Runs a masked vector up to where whole ones are aligned, if that pays, and returns that place. */
static ir_expr *put_head(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                         ir_expr *to) {
  ir_context *ir = s->ir;
  bool reduces = reductions_max_lanes(&s->reductions) > 0;
  int64_t least =
      (int64_t)form->lanes * (reduces ? REDUCED_VECTORS_WORTH_ALIGNING : VECTORS_WORTH_ALIGNING);
  if (!form->masks_freely || form->size > MAX_SIZE_WITH_TWO_FORMS || form->period > 1 ||
      is_empty(s, ir_offset(ir, from, least), to))
    return from;
  ir_expr *count = iterations_to_alignment(s->v, s->loop->var, &form->scalar, from, form->lanes);
  if (!count)
    return from;
  ir_expr *is_long = ir_lt(ir, ir_number(ir, least), ir_sub(ir, to, from));
  ir_expr *end = ir_put_let(at, "aligned", ir_select(ir, is_long, ir_add(ir, from, count), from));
  reductions_put_turn(&s->reductions, at, from);
  put_vectors(s, at, form, (vector_step){.lanes = form->lanes, .masked = true, .once = true}, from,
              end);
  reductions_put_turn_back(&s->reductions, at);
  return end;
}

/* Runs all of the range that vectors should, and returns where scalars must take over. */
static ir_expr *put_range(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                          ir_expr *to) {
  int lanes = form->lanes;
  from = put_head(s, at, form, from, to);
  reductions_put_turn(&s->reductions, at, from);
  if (form->copies > 1)
    from = put_vectors(s, at, form, (vector_step){.lanes = form->copies * lanes, .fetches = true},
                       from, to);
  bool only_masked =
      form->masks_freely && (form->copies > 1 || form->size > MAX_SIZE_WITH_TWO_FORMS);
  if (!only_masked)
    from = put_vectors(s, at, form, (vector_step){.lanes = lanes, .fetches = form->copies == 1},
                       from, to);
  if (form->masks_rest)
    from = put_vectors(s, at, form,
                       (vector_step){lanes, true, !only_masked, only_masked && form->copies == 1},
                       from, to);
  else if (lanes >= LANES_WORTH_HALVING && form->size <= MAX_SIZE_FOR_HALF && !s->v->is_fallback)
    from = put_vectors(s, at, form, (vector_step){.lanes = lanes / 2, .once = true}, from, to);
  reductions_put_turn_back(&s->reductions, at);
  return from;
}

static void put_scalars(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                        ir_expr *to, int copies) {
  if (is_empty(s, from, to))
    return;
  ir_stmt *loop = arena_copy(s->v->memory, s->loop, sizeof(ir_stmt));
  loop->lower = from;
  loop->upper = to;
  loop->plan = (ir_loop_plan){.copies = s->reductions.all.count == 0 ? copies : 0};
  ir_block body = skip_unneeded_work(s->v, &form->scalar);
  loop->body = reductions_in_scalars(&s->reductions, loop->var, &body);
  jam_copies(s->v, at, loop);
}

static void put_whole(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                      ir_expr *to) {
  if (form->lanes > 0)
    put_scalars(s, at, form, put_range(s, at, form, from, to), to, 0);
  else
    put_scalars(s, at, form, from, to, s->loop->plan.copies);
}

/* Edges are mostly short, so they get the least code that does them. */
static void put_edge(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                     ir_expr *to) {
  if (!form->masks_rest || reductions_max_lanes(&s->reductions) > 0) {
    put_scalars(s, at, form, from, to, 0);
    return;
  }
  reductions_put_turn(&s->reductions, at, from);
  put_vectors(s, at, form, (vector_step){.lanes = form->lanes, .masked = true}, from, to);
  reductions_put_turn_back(&s->reductions, at);
}

static void put_with_edges(shaper *s, const ir_builder *at, const body_form *general,
                           const body_form *inner, const loop_interior *interior, ir_expr *from,
                           ir_expr *to) {
  ir_context *ir = s->ir;
  ir_expr *start = interior->start ? ir_max(ir, from, interior->start) : from;
  if (interior->period > 1) {
    ir_expr *behind = ir_unary(ir, IR_NEG, ir_add(ir, start, interior->phase));
    start = ir_add(ir, start, ir_binary(ir, IR_AND, behind, ir_number(ir, interior->period - 1)));
  }
  start = ir_put_let(at, "start", ir_select(ir, interior->exists, ir_min(ir, start, to), to));
  ir_expr *end = interior->end ? ir_max(ir, start, ir_min(ir, to, interior->end)) : to;
  end = put_named(at, "end", end);

  /* Both edges are one piece of code: the lower, then the interior, then the upper. */
  ir_expr *edge_from = ir_put_let(at, "from", from);
  ir_expr *edge_to = ir_put_let(at, "to", start);
  ir_stmt *sides = ir_put_for(at, "side", ir_number(ir, 0), ir_number(ir, 2));
  ir_builder side = ir_build_body(at, sides);
  put_edge(s, &side, general, edge_from, edge_to);
  ir_builder between = put_when(&side, ir_eq(ir, ir_use(ir, sides->var), ir_number(ir, 0)));
  ir_put_assign(&between, edge_from->var, put_range(s, &between, inner, start, end));
  ir_put_assign(&between, edge_to->var, to);
}

/* The same loop, counting in ones. */
static ir_stmt *with_unit_step(vectoriser *v, const ir_builder *at, const ir_stmt *loop) {
  ir_context *ir = v->ir;
  ir_expr *lower = put_named(at, "from", loop->lower);
  ir_expr *span = ir_offset(ir, ir_sub(ir, loop->upper, loop->lower), loop->step - 1);
  ir_stmt *unit = arena_copy(v->memory, loop, sizeof(ir_stmt));
  unit->var = ir_new_var(ir, loop->var->name, ir_index());
  unit->lower = ir_number(ir, 0);
  unit->upper =
      linear_normal(&v->linear, ir_binary(ir, IR_FLOOR_DIV, span, ir_number(ir, loop->step)));
  unit->step = 1;
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_rewriter_bind(&rewriter, loop->var,
                   ir_add(ir, lower, ir_scale(ir, ir_use(ir, unit->var), loop->step)));
  ir_block body = ir_rewrite_block(&rewriter, &loop->body);
  unit->body = linear_normalise_addresses(&v->linear, &body);
  return unit;
}

static void put_shaped(shaper *s, const ir_builder *at, ir_expr *from, ir_expr *to) {
  const ir_stmt *loop = s->loop;
  body_form general = {.scalar = loop->body, .copies = 1};
  body_form inner = {0};
  loop_interior interior = {0};
  if (s->v->isa->vector_bytes > 0) {
    general = form_of(s, &loop->body, 1, NULL);
    if (find_interior(s->v, loop, &interior))
      inner = form_of(s, &interior.body, interior.period, interior.phase);
  }
  bool splits = inner.lanes > 0 && (general.lanes == 0 || inner.cost < general.cost * 4 / 5);
  int most = general.lanes * general.copies;
  if (splits && inner.lanes * inner.copies > most)
    most = inner.lanes * inner.copies;

  reductions_put_start(&s->reductions, at, most > 0 ? most : 1);
  if (splits)
    put_with_edges(s, at, &general, &inner, &interior, from, to);
  else
    put_whole(s, at, &general, from, to);
  reductions_put_finish(&s->reductions, at);
}

void vectorise_loop(vectoriser *v, const ir_builder *at, ir_stmt *loop) {
  ir_context *ir = v->ir;
  bool planned = loop->plan.vector;
  if (planned && loop->step != 1)
    loop = with_unit_step(v, at, loop);
  shaper s = {.v = v, .ir = ir, .loop = loop};
  if (!planned || !reductions_find(v, loop, &s.reductions)) {
    loop->plan = (ir_loop_plan){0};
    if (!facts_of_block(ir, &loop->body).has_loops)
      loop->body = skip_unneeded_work(v, &loop->body);
    ir_append(at, loop);
    return;
  }
  s.first = ir_new_var(ir, loop->var->name, ir_index());
  int64_t trips;
  bool fixed = linear_distance(&v->linear, loop->lower, loop->upper, &trips);
  if (fixed && trips <= 0)
    return;
  ir_expr *from = put_named(at, "from", loop->lower);
  ir_expr *to = fixed ? ir_offset(ir, from, trips) : put_named(at, "to", loop->upper);
  s.reductions.lower = s.reductions.origin = from;
  ir_builder entered = put_when(at, fixed ? ir_truth(ir, true) : ir_lt(ir, from, to));
  put_shaped(&s, &entered, from, to);
}

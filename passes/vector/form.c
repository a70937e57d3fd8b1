/* Prepares a body for vectors, tries it out, and chooses its lanes and copies. */
#include "passes/vector/form.h"

enum {
  /* Sizes, in instructions, that bound the code of one loop. */
  MAX_COPIED_SIZE = 1200,
  MAX_SIZE_FOR_OWN_COPIES = 100,
  SIZE_OF_A_TINY_BODY = 5,
  /* Where the plan leaves it open, for a body whose sums would wait on themselves. */
  USUAL_COPIES = 4,
  MAX_SIZE_FOR_SLIDING_COPIES = 200,
  SIZE_OF_A_SHORT_STENCIL = 12,
};

bool widen_form(shaper *s, const body_form *form, int lanes, ir_expr *limit, lockstep *l,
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
  if (reductions_max_lanes(&s->reductions) > 0 || facts_of_block(s->ir, &form->scalar).has_loops)
    return USUAL_COPIES;
  /* With no loop left, a local array of partial results can stay in registers. */
  int64_t trips;
  if (linear_distance(&s->v->linear, s->loop->lower, s->loop->upper, &trips) &&
      trips % form->lanes == 0 && trips > 0 && trips <= (int64_t)USUAL_COPIES * form->lanes)
    return (int)(trips / form->lanes);
  /* A unit that masks bytes also narrows a vector by any factor at once. */
  if (s->v->is_fallback || s->loop->plan.is_minor ||
      (has_masks(s->v, ir_unsigned(8)) && s->reductions.all.count == 0))
    return 1;
  int copies = copies_to_fill(form);
  return copies == 1 && size <= SIZE_OF_A_TINY_BODY ? 2 : copies;
}

/* Where neighbours share vectors, only the first and the last copy need unaligned ones. */
static int sliding_copies(shaper *s, const body_form *form, int64_t size) {
  if (s->loop->plan.is_minor || s->v->machine->spares_code ||
      facts_of_block(s->ir, &form->scalar).has_loops)
    return 1;
  if (size <= SIZE_OF_A_SHORT_STENCIL && s->v->in_cache)
    return 2 * USUAL_COPIES;
  return power_of_two_within(size * USUAL_COPIES <= MAX_SIZE_FOR_SLIDING_COPIES
                                 ? USUAL_COPIES
                                 : MAX_SIZE_FOR_SLIDING_COPIES / size);
}

static int choose_copies(shaper *s, const body_form *form, int64_t size, bool slides) {
  const ir_isa *isa = s->v->isa;
  bool own_choice = s->loop->plan.copies == 0;
  int copies = own_choice ? own_copies(s, form, size) : s->loop->plan.copies;
  while (copies > 1 && copies * size > (own_choice ? MAX_SIZE_FOR_OWN_COPIES : MAX_COPIED_SIZE))
    copies /= 2;
  int sliding = slides ? sliding_copies(s, form, size) : 0;
  copies = sliding > copies ? sliding : copies;
  while (copies > 1 && s->loop->plan.most_trips > 0 &&
         copies * form->lanes > s->loop->plan.most_trips)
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
  while (s->loop->plan.most_trips > 1 && lanes > s->loop->plan.most_trips)
    lanes /= 2;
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
  if (lanes < 2 || !widen_form(s, form, lanes, NULL, &l, &whole))
    return;
  int64_t cost = block_cost(v, &whole) + 1;
  if (cost > lanes * scalar_cost)
    return;
  int64_t size = block_size(v, &whole);
  form->lanes = lanes;
  form->cost = cost * v->isa->vector_bytes / lanes;
  form->copies = choose_copies(s, form, size, l.slid);
  form->size = size;

  ir_block masked;
  if (v->isa->masked_lane_bits == 0 || !widen_form(s, form, lanes, s->loop->upper, &l, &masked))
    return;
  int64_t masked_cost = block_cost(v, &masked);
  form->masks_rest = !l.scattered && masked_cost <= lanes / 2 * scalar_cost;
  form->masks_freely =
      form->masks_rest && has_masks(v, ir_unsigned(8)) && masked_cost <= cost + cost / 4 + 4;
}

body_form form_of(shaper *s, const ir_block *body, int64_t period, ir_expr *phase) {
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
  form.repeatable =
      period == 1 && s->reductions.all.count == 0 && !reads_what_it_stores(v->ir, body);
  return form;
}

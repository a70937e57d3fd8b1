/* The shape of a vector loop: several vectors at a time, then single ones, then a masked vector or
   scalars for the rest. A loop with edges runs its interior that way, between two runs of a plainer
   loop that does everything that the original does. */
#include "passes/vector/form.h"

enum {
  /* Sizes, in instructions, up to which a body is worth more versions of itself. */
  MAX_SMALL_SIZE = 60,
  MAX_SIZE_WITH_TWO_FORMS = 300,
  /* With fewer lanes, what is left over is not worth half a vector. */
  LANES_WORTH_HALVING = 16,
  /* Shorter loops lose more by aligning than they gain; with floats to reduce, so do somewhat
     longer ones. */
  LONG_BYTES = 2048,
  LONG_REDUCED_BYTES = 4096,
  LONG_BYTES_IN_WHOLE_LINES = 512, /* where every unaligned vector straddles two lines */
  /* Iterations that go as an edge, where one lap ends and the next has not begun. */
  BETWEEN_LAPS = 16,
};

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
  bool once; /* it is known not to repeat */
  bool bypasses_cache;
  prefetch_list streams;
} vector_step;

static bool is_empty(shaper *s, ir_expr *from, ir_expr *to) {
  int64_t trips;
  return linear_distance(&s->v->linear, from, to, &trips) && trips <= 0;
}

/* A small body also has a loop without prefetches, which would slow it on data in the cache. */
static void put_vector_loop(shaper *s, const ir_builder *at, const body_form *form,
                            vector_step step, ir_expr *from, ir_expr *end, ir_block body) {
  ir_context *ir = s->ir;
  ir_expr *wanted = ir_truth(ir, false);
  list_each (stream, step.streams)
    wanted = ir_or(ir, wanted, stream->wanted);
  ir_builder fetching = *at;
  if (ir_is_constant(wanted, 0)) {
    step.streams.count = 0;
  } else if (form->size <= MAX_SMALL_SIZE) {
    ir_stmt *branch = ir_put_if(at, wanted);
    ir_builder plain = ir_build_otherwise(at, branch);
    put_loop(&plain, s->first, from, end, step.lanes)->body = body;
    fetching = ir_build_body(at, branch);
  }
  /* GCC would leave the choice of each distance inside the loop. */
  prefetch_list streams = {0};
  list_each (stream, step.streams) {
    list_push(s->v->memory, streams, *stream);
    list_last(streams).ahead = put_named(&fetching, "ahead", stream->ahead);
  }
  ir_builder inside = ir_build_body(at, put_loop(&fetching, s->first, from, end, step.lanes));
  put_prefetches(s->v, &inside, streams, s->loop->var, ir_use(ir, s->first), step.lanes);
  put_all(&inside, body);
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
  ir_block body = {0};
  widen_form(s, form, step.lanes, step.masked ? to : NULL, &l, &body);
  if (step.bypasses_cache)
    mark_bypassing_stores(s->v, &body);
  if (l.root.failed)
    ir_put_assign(at, l.root.failed, ir_integer(ir, l.root.failed->type, 0));
  if (step.once) {
    int64_t trips;
    bool certain = linear_distance(&s->v->linear, from, end, &trips);
    ir_builder once = certain ? *at : put_when(at, ir_lt(ir, from, end));
    ir_put_assign(&once, s->first, from);
    put_all(&once, body);
  } else {
    put_vector_loop(s, at, form, step, from, end, body);
  }
  reductions_put_release(&s->reductions, at);
  if (l.root.failed)
    put_errno(at, l.root);
  return end;
}

/* Where iterations may be repeated, the last vector overlaps the one before it. */
static ir_expr *put_overlapping(shaper *s, const ir_builder *at, const body_form *form,
                                ir_expr *start, ir_expr *from, ir_expr *to) {
  ir_context *ir = s->ir;
  ir_expr *last = ir_offset(ir, to, -form->lanes);
  ir_expr *reached = ir_put_let(at, "end", from);
  ir_builder rest = put_when(at, ir_and(ir, ir_lt(ir, from, to), ir_le(ir, start, last)));
  put_vectors(s, &rest, form, (vector_step){.lanes = form->lanes, .once = true}, last, to);
  ir_put_assign(&rest, reached->var, to);
  return reached;
}

/* Runs all of the range that vectors should, and returns where scalars must take over. */
static ir_expr *put_steps(shaper *s, const ir_builder *at, const body_form *form,
                          prefetch_list streams, ir_expr *start, ir_expr *to) {
  int lanes = form->lanes;
  ir_expr *from = start;
  reductions_put_turn(&s->reductions, at, from);
  if (form->copies > 1) {
    vector_step copies = {.lanes = form->copies * lanes, .streams = streams};
    copies.once = s->loop->plan.most_trips > 0 && s->loop->plan.most_trips < 2 * copies.lanes;
    from = put_vectors(s, at, form, copies, from, to);
    streams.count = 0;
  }
  vector_step single = {.lanes = lanes, .once = form->copies == 2, .streams = streams};
  single.masked = form->masks_freely && (form->copies > 1 || form->size > MAX_SIZE_WITH_TWO_FORMS);
  single.once &= !single.masked;
  from = put_vectors(s, at, form, single, from, to);
  bool adds_little = form->size <= MAX_SMALL_SIZE && !s->v->is_fallback && !is_empty(s, from, to);
  if (form->masks_rest)
    from = put_vectors(s, at, form, (vector_step){.lanes = lanes, .masked = true, .once = true},
                       from, to);
  else if (adds_little && form->repeatable)
    from = put_overlapping(s, at, form, start, from, to);
  else if (adds_little && lanes >= LANES_WORTH_HALVING)
    from = put_vectors(s, at, form, (vector_step){.lanes = lanes / 2, .once = true}, from, to);
  reductions_put_turn_back(&s->reductions, at);
  return from;
}

/* Runs `count` iterations, fewer than a vector has, and returns where they end. Without masks it
   runs a whole vector, which the next one overlaps. */
static ir_expr *put_head(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                         ir_expr *count) {
  if (!count)
    return from;
  ir_expr *end = ir_put_let(at, "aligned", ir_add(s->ir, from, count));
  if (!form->masks_freely) {
    ir_builder overlapping = put_when(at, ir_lt(s->ir, from, end));
    put_vectors(s, &overlapping, form, (vector_step){.lanes = form->lanes, .once = true}, from,
                ir_offset(s->ir, from, form->lanes));
    return end;
  }
  reductions_put_turn(&s->reductions, at, from);
  put_vectors(s, at, form, (vector_step){.lanes = form->lanes, .masked = true, .once = true}, from,
              end);
  reductions_put_turn_back(&s->reductions, at);
  return end;
}

static int64_t long_bytes(const vectoriser *v, bool reduces) {
  if (reduces)
    return LONG_REDUCED_BYTES;
  return v->isa->vector_bytes >= v->machine->line_bytes ? LONG_BYTES_IN_WHOLE_LINES : LONG_BYTES;
}

/* `put_steps`, with aligned vectors and prefetches if the range is long. A small body gets other
   code for short ranges, since preparing to align costs as much as it does. */
static ir_expr *put_range(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                          ir_expr *to) {
  vectoriser *v = s->v;
  ir_context *ir = s->ir;
  bool reduces = reductions_max_lanes(&s->reductions) > 0;
  ir_expr *trips = linear_normal(&v->linear, ir_sub(ir, to, from));
  int64_t least = long_bytes(v, reduces) * 8 / form->lane_bits;
  ir_expr *is_long = ir_le(ir, ir_number(ir, least), trips);
  prefetch_list none = {0};
  if (ir_is_constant(is_long, 0) || s->loop->plan.is_minor || s->loop->plan.most_trips > 0)
    return put_steps(s, at, form, none, from, to);

  ir_block prepared = {0};
  ir_builder long_range = {ir, &prepared, at->location};
  prefetch_list streams = v->in_cache ? none : find_prefetches(v, s->loop, &form->scalar, from, to);
  bool can_overlap =
      v->in_cache && form->repeatable && form->size <= MAX_SMALL_SIZE && !v->is_fallback;
  bool aligns = (form->masks_freely || can_overlap) && form->size <= MAX_SIZE_WITH_TWO_FORMS &&
                form->period == 1;
  ir_expr *head =
      aligns ? iterations_to_alignment(v, s->loop->var, &form->scalar, from, form->lanes) : NULL;
  bool has_both = head && form->masks_freely && form->size <= MAX_SMALL_SIZE && v->outer_loop &&
                  is_long->op != IR_CONSTANT;
  if (head && !has_both)
    head = ir_select(ir, is_long, head, ir_number(ir, 0));
  ir_expr *start = put_head(s, &long_range, form, from, head);
  ir_expr *long_end = put_steps(s, &long_range, form, streams, start, to);
  if (!has_both) {
    put_all(at, prepared);
    return long_end;
  }

  ir_stmt *branch = ir_put_if(at, is_long);
  ir_builder short_range = ir_build_otherwise(at, branch);
  ir_expr *end = put_steps(s, &short_range, form, none, from, to);
  if (end != long_end) {
    end = ir_put_let(&short_range, "end", end);
    ir_put_assign(&long_range, end->var, long_end);
  }
  branch->body = prepared;
  return end;
}

static void put_scalars(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                        ir_expr *to, int copies) {
  if (is_empty(s, from, to))
    return;
  ir_stmt *loop = arena_copy(s->v->memory, s->loop, sizeof(ir_stmt));
  loop->lower = from;
  loop->upper = to;
  loop->guard = NULL;
  loop->plan = (ir_loop_plan){.copies = s->reductions.all.count == 0 ? copies : 0};
  ir_block body = skip_unneeded_work(s->v, &form->scalar);
  loop->body = reductions_in_scalars(&s->reductions, loop->var, &body);
  jam_copies(s->v, at, loop);
}

/* Runs the whole lines of a long range past the cache, where that is wanted. Returns the start of
   what is left. */
static ir_expr *put_bypassing(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                              ir_expr *to) {
  ir_context *ir = s->ir;
  bypass b;
  if (form->size > MAX_SIZE_WITH_TWO_FORMS || form->period > 1 ||
      reductions_max_lanes(&s->reductions) > 0 ||
      !find_bypass(s->v, s->loop, &form->predicated, form->lanes, from, to, &b) ||
      (s->reductions.all.count > 0 && b.lanes > form->lanes * form->copies))
    return from;
  ir_expr *rest = ir_put_let(at, "rest", from);
  ir_builder taken = put_when(at, b.wanted);
  ir_expr *start = ir_put_let(&taken, "aligned", ir_add(ir, from, b.head));
  put_scalars(s, &taken, form, from, start, 0);
  vector_step lines = {.lanes = b.lanes, .bypasses_cache = true};
  ir_put_assign(&taken, rest->var, put_vectors(s, &taken, form, lines, start, to));
  ir_put_eval(&taken,
              ir_call(ir, ir_void(), ir_callee_of_builtin(ir, IR_BUILTIN_STORE_FENCE), 0, NULL));
  return rest;
}

static void put_whole(shaper *s, const ir_builder *at, const body_form *form, ir_expr *from,
                      ir_expr *to) {
  if (form->lanes > 0)
    put_scalars(s, at, form, put_range(s, at, form, put_bypassing(s, at, form, from, to), to), to,
                0);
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

/* The first iteration of the interior from `from` on, or `to`. */
static ir_expr *put_interior_start(const ir_builder *at, const loop_interior *interior,
                                   ir_expr *from, ir_expr *to) {
  ir_context *ir = at->ir;
  ir_expr *start = interior->start ? ir_max(ir, from, interior->start) : from;
  if (interior->period > 1) {
    ir_expr *behind = ir_unary(ir, IR_NEG, ir_add(ir, start, interior->phase));
    start = ir_add(ir, start, ir_binary(ir, IR_AND, behind, ir_number(ir, interior->period - 1)));
  }
  return ir_put_let(at, "start", ir_select(ir, interior->exists, ir_min(ir, start, to), to));
}

static ir_expr *interior_end(ir_context *ir, const loop_interior *interior, ir_expr *start,
                             ir_expr *to) {
  return interior->end ? ir_max(ir, start, ir_min(ir, to, interior->end)) : to;
}

static void put_with_edges(shaper *s, const ir_builder *at, const body_form *general,
                           const body_form *inner, const loop_interior *interior, ir_expr *from,
                           ir_expr *to) {
  ir_context *ir = s->ir;
  ir_expr *start = put_interior_start(at, interior, from, to);
  ir_expr *end = put_named(at, "end", interior_end(ir, interior, start, to));

  /* Both edges are one piece of code: the lower, then the interior, then the upper. */
  ir_expr *edge_from = ir_put_let(at, "from", from);
  ir_expr *edge_to = ir_put_let(at, "to", start);
  ir_stmt *sides = ir_put_for(at, "side", ir_number(ir, 0), ir_number(ir, 2));
  ir_builder side = ir_build_body(at, sides);
  put_edge(s, &side, general, edge_from, edge_to);
  ir_builder between = put_when(&side, ir_eq(ir, ir_use(ir, sides->var), ir_number(ir, 0)));
  ir_expr *rest = put_bypassing(s, &between, inner, start, end);
  ir_put_assign(&between, edge_from->var, put_range(s, &between, inner, rest, end));
  ir_put_assign(&between, edge_to->var, to);
}

/* An edge and an interior in turn, once for each lap. */
static void put_laps(shaper *s, const ir_builder *at, const body_form *general,
                     const body_form *inner, const loop_interior *interior, ir_expr *from,
                     ir_expr *to) {
  ir_context *ir = s->ir;
  ir_expr *cursor = ir_use(ir, interior->cursor);
  ir_expr *done = ir_put_let(at, "done", from);
  ir_put_assign(at, cursor->var, from);
  ir_builder lap = ir_build_body(at, ir_put(at, IR_LOOP));
  put_all(&lap, interior->laps);
  ir_expr *start = put_interior_start(&lap, interior, cursor, to);
  ir_expr *end = ir_put_let(&lap, "end", interior_end(ir, interior, start, to));
  ir_builder stuck = put_when(&lap, ir_eq(ir, end, cursor));
  ir_put_assign(&stuck, start->var, ir_min(ir, ir_offset(ir, cursor, BETWEEN_LAPS), to));
  ir_put_assign(&stuck, end->var, start);
  put_edge(s, &lap, general, done, start);
  ir_put_break_if(&lap, ir_eq(ir, start, to));
  ir_put_assign(&lap, done->var, put_range(s, &lap, inner, start, end));
  ir_put_assign(&lap, cursor->var, end);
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
  bool spares_code = s->v->machine->spares_code;
  if (s->v->isa->vector_bytes > 0) {
    general = form_of(s, &loop->body, 1, NULL);
    if ((!spares_code || general.lanes == 0) && find_interior(s->v, loop, &interior))
      inner = form_of(s, &interior.body, interior.period, interior.phase);
  }
  bool splits = inner.lanes > 0 && (general.lanes == 0 || inner.cost < general.cost * 4 / 5);
  int most = splits && inner.lanes > general.lanes ? inner.lanes : general.lanes;

  reductions_put_start(&s->reductions, at, most > 0 ? most : 1);
  if (splits && interior.laps.count > 0)
    put_laps(s, at, &general, &inner, &interior, from, to);
  else if (splits)
    put_with_edges(s, at, &general, &inner, &interior, from, to);
  else if (spares_code && general.masks_rest && reductions_max_lanes(&s->reductions) == 0)
    put_edge(s, at, &general, from, to);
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
  if (!planned || ir_has_vectors(ir, &loop->body) || !reductions_find(v, loop, &s.reductions)) {
    loop->plan = (ir_loop_plan){0};
    if (!facts_of_block(ir, &loop->body).has_loops)
      loop->body = skip_unneeded_work(v, &loop->body);
    if (!put_scalar_recurrence(v, at, loop))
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

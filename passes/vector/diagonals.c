/* A recurrence along both of two loops, in vectors. Each lane has a row, and lags behind the lane
   before it by the plan's slope. Scalar loops do the triangles at both ends of a strip of rows. */
#include "passes/vector/form.h"
#include "passes/vector/recurrence.h"

typedef struct {
  vectoriser *v;
  const ir_stmt *rows;
  const ir_stmt *columns;
  int lanes;
  ir_expr *top; /* the strip's first row */
  /* The diagonals that vectors do, each named by its column in the first row. */
  ir_expr *start;
  ir_expr *end;
} strip;

static ir_expr *lag_of(const strip *s, ir_expr *row) {
  return ir_scale(s->v->ir, ir_sub(s->v->ir, row, s->top), s->rows->plan.slope);
}

/* The body, for a lane and a diagonal. */
static ir_block skewed_body(const strip *s, ir_var *lane, ir_var *diagonal) {
  ir_context *ir = s->v->ir;
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_expr *lag = ir_scale(ir, ir_use(ir, lane), s->rows->plan.slope);
  ir_rewriter_bind(&rewriter, s->rows->var, ir_add(ir, s->top, ir_use(ir, lane)));
  ir_rewriter_bind(&rewriter, s->columns->var, ir_sub(ir, ir_use(ir, diagonal), lag));
  ir_block body = ir_rewrite_block(&rewriter, &s->columns->body);
  return linear_normalise_addresses(&s->v->linear, &body);
}

/* Returns false, and puts nothing, if vectors would not pay. */
static bool put_vectors(const strip *s, const ir_builder *at, const recurrence *r) {
  vectoriser *v = s->v;
  ir_context *ir = v->ir;
  ir_stmt lanes = {.kind = IR_FOR, .var = r->lane, .step = 1, .plan = {true, .copies = 1}};
  lanes.lower = ir_number(ir, 0);
  lanes.upper = ir_number(ir, s->lanes);
  recurrence_put_steps(r, &(ir_builder){ir, &lanes.body, at->location}, s->start, s->end);
  lanes.body = linear_normalise_addresses(&v->linear, &lanes.body);
  shaper shape = {v, ir, &lanes, .first = ir_new_var(ir, "lane", ir_index())};
  if (!reductions_find(v, &lanes, &shape.reductions) || reductions_max_lanes(&shape.reductions) > 0)
    return false;
  body_form form = form_of(&shape, &lanes.body, 1, NULL);
  ir_block all = {0};
  ir_builder out = {ir, &all, at->location};
  ir_put_assign(&out, shape.first, lanes.lower);
  reductions_put_start(&shape.reductions, &out, s->lanes);
  reductions_put_hold(&shape.reductions, &out, s->lanes);
  lockstep l;
  ir_block widened;
  if (form.lanes == 0 || !widen_form(&shape, &form, s->lanes, NULL, &l, &widened) || l.root.failed)
    return false;
  put_all(&out, widened);
  reductions_put_release(&shape.reductions, &out);
  reductions_put_finish(&shape.reductions, &out);
  put_all(at, all);
  v->outcome.lanes = form.lanes > v->outcome.lanes ? form.lanes : v->outcome.lanes;
  return true;
}

static ir_builder put_rows_of_strip(const strip *s, const ir_builder *at) {
  return ir_build_body(at,
                       put_loop(at, s->rows->var, s->top, ir_offset(at->ir, s->top, s->lanes), 1));
}

/* Whole runs of the diagonals that every row has, after those that the recurrence looks back on. */
static void put_range_of_vectors(const strip *s, const ir_builder *at, const recurrence *r) {
  ir_context *ir = at->ir;
  ir_put_assign(at, s->start->var, ir_substitute(ir, s->columns->lower, s->rows->var, s->top));
  ir_put_assign(at, s->end->var, ir_substitute(ir, s->columns->upper, s->rows->var, s->top));
  ir_builder row = put_rows_of_strip(s, at);
  ir_expr *lag = lag_of(s, ir_use(ir, s->rows->var));
  ir_put_assign(&row, s->start->var, ir_max(ir, s->start, ir_add(ir, s->columns->lower, lag)));
  ir_put_assign(&row, s->end->var, ir_min(ir, s->end, ir_add(ir, s->columns->upper, lag)));
  ir_put_assign(at, s->start->var, ir_offset(ir, s->start, r->depth));
  ir_put_assign(at, s->end->var,
                put_end_of_groups(s->v, at, s->start, ir_max(ir, s->start, s->end), r->run));
}

static void put_triangle(const strip *s, const ir_builder *at, bool is_first) {
  ir_context *ir = at->ir;
  ir_builder row = put_rows_of_strip(s, at);
  ir_expr *lag = lag_of(s, ir_use(ir, s->rows->var));
  ir_stmt *part = put_copy(&row, s->columns);
  part->body = s->columns->body;
  if (is_first)
    part->upper = ir_min(ir, part->upper, ir_sub(ir, s->start, lag));
  else
    part->lower = ir_max(ir, part->lower, ir_sub(ir, s->end, lag));
}

static bool put_strip(const strip *s, const ir_builder *at) {
  ir_context *ir = at->ir;
  ir_var *lane = ir_new_var(ir, "lane", ir_index());
  ir_var *diagonal = ir_new_var(ir, "diagonal", ir_index());
  ir_block body = skewed_body(s, lane, diagonal);
  recurrence r;
  if (!recurrence_find(s->v, lane, diagonal, &body, RECURRENCE_ON_DIAGONALS, &r))
    return false;
  put_range_of_vectors(s, at, &r);
  put_triangle(s, at, true);
  ir_builder middle = put_when(at, ir_lt(ir, s->start, s->end));
  put_triangle(s, at, false);
  return put_vectors(s, &middle, &r);
}

static ir_expr *new_index(ir_context *ir, const char *name) {
  return ir_use(ir, ir_new_var(ir, name, ir_index()));
}

void vectorise_diagonals(vectoriser *v, const ir_builder *at, ir_stmt *loop) {
  ir_context *ir = v->ir;
  ir_stmt *columns = loop->body.count == 1 ? loop->body.items[0] : NULL;
  if (loop->plan.slope > 0 && v->isa->vector_bytes > 0 && columns && columns->kind == IR_FOR &&
      columns->step == 1 && loop->step == 1) {
    int lanes = v->isa->vector_bytes > 16 ? DIAGONAL_ROWS : DIAGONAL_ROWS / 2;
    strip s = {v,
               loop,
               columns,
               lanes,
               new_index(ir, "top"),
               new_index(ir, "start"),
               new_index(ir, "end")};
    ir_block each = {0};
    if (put_strip(&s, &(ir_builder){ir, &each, at->location})) {
      ir_expr *from = put_named(at, "from", loop->lower);
      loop->lower = put_end_of_groups(v, at, from, ir_max(ir, from, loop->upper), lanes);
      put_loop(at, s.top->var, from, loop->lower, lanes)->body = each;
    }
  }
  loop->plan.slope = 0;
  ir_append(at, loop);
}

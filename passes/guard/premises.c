/* The tests that are not about overlap: cells, sizes, wrap-around and rows. */
#include "passes/guard/tests.h"
#include "passes/model/affine.h"
#include "passes/nest/facts.h"

static bool is_ready(const guard_writer *g, const table *loaded, ir_expr *e) {
  list_each (cell, g->model->nest->cells)
    if (!table_get(loaded, *cell) && ir_mentions(e, (*cell)->value))
      return false;
  return true;
}

/* That a loop with a step that is not a constant runs at all, which its step has no say in. */
static ir_expr *is_entered(ir_context *ir, const nest_loop *loop) {
  poly trips = poly_of(ir, ir_offset(ir, ir_sub(ir, loop->upper, loop->lower), -1));
  const poly_term *only = trips.terms.items;
  if (trips.terms.count == 1 && only->degree == 1 && only->coefficient == 1 &&
      only->atoms[0]->op == IR_FLOOR_DIV)
    return ir_le(ir, ir_number(ir, 0), only->atoms[0]->operands[0]);
  return ir_lt(ir, loop->lower, loop->upper);
}

/* That the load happens in the first iteration of all its loops; null if that depends on data. */
static ir_expr *happens_at_once(guard_writer *g, const nest_item *load) {
  ir_context *ir = g->ir;
  ir_rewriter first = ir_rewriter_create(ir);
  ir_expr *happens = ir_truth(ir, true);
  for (int depth = 1; depth <= nest_depth(load->parent); depth++) {
    nest_loop *loop = nest_ancestor(load->parent, depth);
    happens = ir_and(ir, happens, ir_rewrite(&first, is_entered(ir, loop)));
    ir_rewriter_bind(&first, loop->counter, ir_rewrite(&first, loop->lower));
  }
  happens = ir_and(ir, happens, ir_rewrite(&first, load->guard));
  return nest_is_fixed(g->model->nest, happens) ? happens : NULL;
}

static ir_expr *happens_ever(guard_writer *g, const nest_item *load) {
  bool exact;
  isl_set *domain = guard_domain_of(g, load, &exact);
  return domain && exact ? bounds_condition(g->model, isl_set_params(isl_set_copy(domain))) : NULL;
}

/* That the cell is on the same page as another member of its struct, which has been read. */
static ir_expr *is_beside_loaded(guard_writer *g, const table *loaded, const nest_cell *cell) {
  ir_context *ir = g->ir;
  ir_expr *base = poly_base(poly_of(ir, cell->address));
  if (g->model->job->settings->machine.exact_loads)
    return ir_truth(ir, false);
  list_each (other, g->model->nest->cells) {
    if (!table_get(loaded, *other) || poly_base(poly_of(ir, (*other)->address)) != base)
      continue;
    ir_expr *page = guard_page_of(g, (*other)->address);
    ir_expr *last = ir_offset(ir, cell->address, ir_type_bytes(cell->value->type) - 1);
    return ir_and(ir, ir_eq(ir, page, guard_page_of(g, cell->address)),
                  ir_eq(ir, page, guard_page_of(g, last)));
  }
  return ir_truth(ir, false);
}

/* A condition on what is loaded so far under which reading the cell cannot fault. */
static ir_expr *surely_read(guard_writer *g, const table *loaded, const nest_cell *cell) {
  ir_context *ir = g->ir;
  const ir_var *object = nest_object_of(g->model->nest, cell->address);
  poly address = poly_of(ir, cell->address);
  int64_t offset = poly_constant(address);
  if (object && address.terms.count <= (offset != 0 ? 2 : 1) && offset >= 0 &&
      offset <= object->object_bytes - ir_type_bytes(cell->value->type))
    return ir_truth(ir, true);
  ir_expr *sure = ir_truth(ir, false);
  list_each (load, cell->loads)
    if (!(*load)->parent && !(*load)->guard)
      return ir_truth(ir, true);
  list_each (load, cell->loads) {
    ir_expr *happens = happens_ever(g, *load);
    if (!happens || !is_ready(g, loaded, happens))
      happens = happens_at_once(g, *load);
    if (happens && is_ready(g, loaded, happens))
      sure = ir_or(ir, sure, happens);
  }
  return ir_is_constant(sure, 0) ? is_beside_loaded(g, loaded, cell) : sure;
}

static bool load_cell(guard_writer *g, table *loaded, const nest_cell *cell) {
  ir_context *ir = g->ir;
  if (table_get(loaded, cell) || !is_ready(g, loaded, cell->address))
    return false;
  ir_expr *sure = surely_read(g, loaded, cell);
  if (ir_is_constant(sure, 0))
    return false;
  guard_fail_if(g, ir_not(ir, guard_checked(g, sure)),
                arena_format(g->model->memory, "its loops may not get as far as reading '%s'",
                             cell->value->name));
  ir_put_assign(&g->at, cell->value, ir_load(ir, cell->value->type, cell->address));
  table_put(loaded, cell, cell);
  return true;
}

void guard_load_cells(guard_writer *g) {
  loop_model *model = g->model;
  table loaded = table_create(model->memory);
  for (bool progress = true; progress;) {
    progress = false;
    list_each (cell, model->nest->cells)
      progress |= load_cell(g, &loaded, *cell);
  }
  list_each (cell, model->nest->cells)
    if (!table_get(&loaded, *cell))
      job_refuse(
          model->job, (*cell)->loads.count > 0 ? (*cell)->loads.items[0]->location : 0,
          arena_format(model->memory,
                       "a bound or an address is loaded from '%s' only under a condition, so it "
                       "cannot be read before the loop",
                       (*cell)->value->name),
          "copy it to a local variable before the loop");
}

static void test_assumption(guard_writer *g, const nest_item *assumption) {
  ir_context *ir = g->ir;
  loop_model *model = g->model;
  bool exact;
  isl_set *domain = guard_domain_of(g, assumption, &exact);
  value_bounds bounds = {0};
  if (domain && nest_is_tame(model->nest, assumption->value))
    bounds = bounds_of_index(model, domain, assumption->value);
  if (!bounds.low) {
    if (model_check_budget(model, "building its guard"))
      job_refuse(model->job, assumption->location,
                 "this arithmetic may wrap around, and no test before the loop can rule that out",
                 "use a signed or a pointer-sized type for counters and subscripts");
    return;
  }
  ir_expr *outside = ir_truth(ir, false);
  if (assumption->range.low > INT64_MIN)
    outside = ir_lt(ir, guard_checked(g, bounds.low), ir_number(ir, assumption->range.low));
  /* Where there is no upper limit, not overflowing is the test. */
  ir_expr *high = guard_checked(g, bounds.high);
  if (assumption->range.high < INT64_MAX)
    outside = ir_or(ir, outside, ir_lt(ir, ir_number(ir, assumption->range.high), high));
  guard_fail_if(g, ir_and(ir, guard_checked(g, bounds.exists), outside),
                "a counter, a bound or a subscript wraps around");
}

void guard_test_assumptions(guard_writer *g) {
  /* Testing one may add others. */
  const nest_items *all = &g->model->nest->assumptions;
  for (int i = 0; i < all->count && !job_refused(g->model->job); i++) {
    const nest_item *item = all->items[i];
    bool repeated = false;
    for (int j = 0; j < i; j++) {
      const nest_item *other = all->items[j];
      repeated |= other->value == item->value && other->parent == item->parent &&
                  (other->guard == item->guard || !other->guard) &&
                  interval_within(other->range, item->range);
    }
    if (!repeated)
      test_assumption(g, item);
  }
}

void guard_test_rows(guard_writer *g, const model_array *array) {
  ir_expr *overruns = subscripts_overrun(g->model, array);
  if (overruns)
    guard_fail_if(
        g, guard_checked(g, overruns),
        arena_format(g->model->memory, "a subscript of '%s' runs past its row", array->name));
  else
    model_fail(g->model, "a subscript has no bound");
}

/* Tests each written array against every other, and against the cells. */
#include "passes/guard/tests.h"
#include "passes/nest/facts.h"

/* Something in memory, whose extent is only worked out if a test needs it. */
typedef struct {
  const model_array *array;
  const nest_cell *cell;
  ir_expr *base;
  bool written;
  extent bytes;
} occupant;

typedef LIST(occupant) occupant_list;

/* Whether the user could tell this pointer from the others by its name, as `noalias` needs. */
static bool is_named(const guard_writer *g, const ir_expr *base) {
  list_each (cell, g->model->nest->cells)
    if ((*cell)->value == base->var) {
      poly address = poly_of(g->ir, (*cell)->address);
      return address.terms.count <= (poly_constant(address) != 0 ? 2 : 1);
    }
  return base->var != NULL;
}

static bool needs_test(const guard_writer *g, const occupant *a, const occupant *b) {
  if (!a->written && !b->written)
    return false;
  if (a->base == b->base)
    return true;
  if (a->base->var && b->base->var && a->base->var->is_object && b->base->var->is_object)
    return false;
  return !(g->model->job->input->clauses.noalias && is_named(g, a->base) && is_named(g, b->base));
}

static const extent *extent_of(guard_writer *g, occupant *each) {
  if (!each->bytes.start)
    each->bytes = each->cell ? extent_of_cell(g, each->cell) : extent_of_array(g, each->array);
  return &each->bytes;
}

static bool has_extent(const occupant *each, array_extent kind) {
  return each->array && each->array->extent == kind;
}

static void test_pair(guard_writer *g, occupant *first, occupant *second) {
  ir_context *ir = g->ir;
  if (has_extent(first, EXTENT_UNKNOWN) || has_extent(second, EXTENT_UNKNOWN)) {
    const model_array *array = has_extent(first, EXTENT_UNKNOWN) ? first->array : second->array;
    job_refuse(g->model->job, array->accesses.items[0]->location,
               arena_format(g->model->memory,
                            "'%s' may be reached in two ways that noalias does not tell apart",
                            array->name),
               "copy the pointers and bounds to local variables before the loop");
    return;
  }
  const extent *a = extent_of(g, first->written ? first : second);
  const extent *b = extent_of(g, first->written ? second : first);
  const char *reason = b->cell ? "a store to '%s' may change '%s'" : "'%s' and '%s' overlap";
  guard_fail_if(g, ir_and(ir, ir_lt(ir, a->start, b->end), ir_lt(ir, b->start, a->end)),
                arena_format(g->model->memory, reason, a->name, b->name));
}

static occupant_list occupants_of(const guard_writer *g) {
  const loop_model *model = g->model;
  occupant_list all = {0};
  list_each (array, model->arrays)
    if (!(*array)->local && !(*array)->has_rows)
      list_push(model->memory, all,
                (occupant){.array = *array, .base = (*array)->base, .written = (*array)->written});
  list_each (cell, model->nest->cells) {
    ir_expr *base = poly_base(poly_of(g->ir, (*cell)->address));
    list_push(model->memory, all,
              (occupant){.cell = *cell, .base = base, .written = (*cell)->variable != NULL});
  }
  return all;
}

static bool needs_table_test(const loop_model *model) {
  bool has_rows = false;
  list_each (array, model->arrays)
    has_rows |= (*array)->has_rows;
  return has_rows && !model->job->input->clauses.noalias;
}

void guard_test_overlaps(guard_writer *g) {
  occupant_list all = occupants_of(g);
  /* Subscripts are only inspected once the memory that they come from is known to stay put. */
  for (int inspected = 0; inspected < 2; inspected++)
    list_each (a, all)
      for (occupant *b = all.items; b < a; b++)
        if (needs_test(g, a, b) &&
            (has_extent(a, EXTENT_INSPECTED) || has_extent(b, EXTENT_INSPECTED)) == inspected)
          test_pair(g, b, a);
  if (!needs_table_test(g->model))
    return;
  extent_list others = {0};
  list_each (each, all)
    list_push(g->model->memory, others, *extent_of(g, each));
  guard_test_tables(g, &others);
}

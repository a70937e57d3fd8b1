/* The bytes that an array's accesses may touch. */
#include "passes/guard/tests.h"
#include "passes/nest/facts.h"

extent extent_from_bounds(guard_writer *g, ir_expr *base, value_bounds bytes) {
  ir_context *ir = g->ir;
  ir_expr *zero = ir_number(ir, 0);
  if (!bytes.low) {
    model_fail(g->model, "an access has no bound");
    return (extent){.base = base, .start = zero, .end = zero};
  }
  ir_expr *number = ir_convert(ir, ir_index(), ir_convert(ir, ir_unsigned(base->type.bits), base));
  ir_expr *exists = guard_checked(g, bytes.exists);
  ir_expr *start = ir_add(ir, number, guard_checked(g, bytes.low));
  ir_expr *end = ir_add(ir, number, guard_checked(g, ir_offset(ir, bytes.high, 1)));
  return (extent){.base = base,
                  .start = ir_put_let(&g->at, "start", ir_select(ir, exists, start, zero)),
                  .end = ir_put_let(&g->at, "end", ir_select(ir, exists, end, zero))};
}

static value_bounds whole(ir_context *ir, int64_t bytes) {
  return (value_bounds){ir_truth(ir, true), ir_number(ir, 0), ir_number(ir, bytes - 1)};
}

value_bounds extent_bytes(guard_writer *g, const model_access *access, isl_set *domain) {
  value_bounds first = bounds_of_index(g->model, domain, access->offset);
  ir_expr *last = ir_offset(g->ir, access->offset, ir_type_bytes(access->type) - 1);
  first.high = bounds_of_index(g->model, domain, last).high;
  return first;
}

/* Runs through the statement's loops, as the source has them, for the extremes of an offset. */
static value_bounds inspect(guard_writer *g, const model_access *access) {
  ir_context *ir = g->ir;
  const model_statement *statement = access->statement;
  ir_expr *low = ir_put_let(&g->at, "low", ir_number(ir, INT64_MAX));
  ir_expr *high = ir_put_let(&g->at, "high", ir_number(ir, INT64_MIN));
  ir_rewriter own = ir_rewriter_create(ir);
  ir_builder at = g->at;
  for (int d = 0; d < statement->depth; d++) {
    const nest_loop *source = statement_loop(statement, d);
    ir_stmt *loop = ir_put_for(&at, source->counter->name, ir_rewrite(&own, source->lower),
                               ir_rewrite(&own, source->upper));
    ir_rewriter_bind(&own, source->counter, ir_use(ir, loop->var));
    at = ir_build_body(&at, loop);
  }
  if (statement->condition)
    at = ir_build_body(&at, ir_put_if(&at, ir_rewrite(&own, statement->condition)));
  if (access->inspected_if)
    at = ir_build_body(&at, ir_put_if(&at, ir_rewrite(&own, access->inspected_if)));
  ir_expr *offset = ir_put_let(&at, "offset", ir_rewrite(&own, access->offset));
  ir_put_assign(&at, low->var, ir_min(ir, low, offset));
  ir_put_assign(&at, high->var, ir_max(ir, high, offset));
  ir_expr *exists = ir_put_let(&g->at, "exists", ir_le(ir, low, high));
  ir_expr *zero = ir_number(ir, 0);
  low = ir_put_let(&g->at, "low", ir_select(ir, exists, low, zero));
  high = ir_put_let(&g->at, "high", ir_select(ir, exists, high, zero));
  return (value_bounds){exists, low, ir_offset(ir, high, ir_type_bytes(access->type) - 1)};
}

static bool was_inspected(const model_array *array, model_access *const *access) {
  for (model_access *const *other = array->accesses.items; other < access; other++)
    if ((*other)->statement == (*access)->statement && (*other)->offset == (*access)->offset &&
        (*other)->inspected_if == (*access)->inspected_if &&
        ir_same_type((*other)->type, (*access)->type))
      return true;
  return false;
}

extent extent_of_array(guard_writer *g, const model_array *array) {
  value_bounds all = {0};
  list_each (access, array->accesses) {
    value_bounds own;
    if (array->extent == EXTENT_OBJECT)
      own = whole(g->ir, array->base->var->object_bytes);
    else if (!(*access)->inspected)
      own = extent_bytes(g, *access, (*access)->domain);
    else if (was_inspected(array, access))
      continue;
    else
      own = inspect(g, *access);
    all = access == array->accesses.items ? own : bounds_join(g->ir, all, own);
  }
  extent result = extent_from_bounds(g, array->base, all);
  result.name = array->name;
  result.written = array->written;
  return result;
}

extent extent_of_cell(guard_writer *g, const nest_cell *cell) {
  extent result =
      extent_from_bounds(g, cell->address, whole(g->ir, ir_type_bytes(cell->value->type)));
  result.base = poly_base(poly_of(g->ir, cell->address));
  result.name = cell->value->name;
  result.written = cell->variable != NULL;
  result.cell = cell;
  return result;
}

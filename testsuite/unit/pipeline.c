/* What the whole pipeline makes of typical regions. */
#include "testsuite/lib/check.h"
#include "testsuite/unit/aux/regions.h"

static region_outcome rebuild(test_region *r) {
  region_outcome outcome = pipeline_rebuild(r->ir, &r->input, &r->settings);
  if (outcome.verdict != REGION_REBUILT)
    outcome.summary = outcome.schedule = "";
  return outcome;
}

static bool has_guard(const region_outcome *outcome, const char *part) {
  list_each (guard, outcome->guards)
    if (strstr(*guard, part))
      return true;
  return false;
}

static void a_product_is_blocked_and_guarded(void) {
  test_region *r = region_create();
  add_product(r);
  region_outcome outcome = rebuild(r);
  CHECK_CONTAINS(outcome.summary, "register block i:6 x j:2 vectors; packed 'b'; vectors of 4");
  CHECK(has_guard(&outcome, "'c' and 'a' overlap"));
  CHECK(has_guard(&outcome, "'c' runs past its row"));
  CHECK(!has_guard(&outcome, "'a' and 'b' overlap"));
  ir_context_destroy(r->ir);
}

static void clauses_override_the_cost_model(void) {
  test_region *r = region_create();
  add_product(r);
  r->input.clauses = (region_clauses){
      .noalias = true, .no_heap = true, .tile_sizes = {5, 7}, .tile_size_count = 2};
  region_outcome outcome = rebuild(r);
  CHECK_CONTAINS(outcome.summary, "tiles i:5 x j:7;");
  CHECK(!has_guard(&outcome, "overlap"));
  CHECK(!has_guard(&outcome, "memory"));
  ir_context_destroy(r->ir);
}

static void a_time_loop_is_skewed_by_isl(void) {
  test_region *r = region_create();
  ir_context *ir = r->ir;
  ir_builder step = r->top;
  enter_all(r, &step, "t");
  for (int half = 0; half < 2; half++) {
    ir_builder at = step;
    ir_expr *from = half ? r->b : r->a;
    ir_expr *i = enter_interior(r, &at, "i");
    ir_expr *j = enter_interior(r, &at, "j");
    ir_expr *sum =
        ir_add(ir, item(r, from, ir_offset(ir, i, -1), j), item(r, from, ir_offset(ir, i, 1), j));
    ir_put_store(&at, place(r, half ? r->a : r->b, i, j), sum);
  }
  region_outcome outcome = rebuild(r);
  CHECK_CONTAINS(outcome.schedule, "in 2t+i (isl)");
  CHECK(outcome.vectorised);
  ir_context_destroy(r->ir);
}

static void a_chain_gains_nothing_unless_forced(void) {
  test_region *r = region_create();
  ir_context *ir = r->ir;
  ir_builder at = r->top;
  ir_expr *zero = ir_number(ir, 0);
  ir_expr *i = enter_interior(r, &at, "i");
  ir_expr *previous = item(r, r->a, zero, ir_offset(ir, i, -1));
  ir_put_store(&at, place(r, r->a, zero, i), ir_mul(ir, previous, previous));
  CHECK_INT(rebuild(r).verdict, REGION_NO_GAIN);
  r->settings.force = true;
  region_outcome forced = rebuild(r);
  CHECK_INT(forced.verdict, REGION_REBUILT);
  CHECK(!forced.vectorised);
  ir_context_destroy(ir);
}

int main(void) {
  RUN(a_product_is_blocked_and_guarded);
  RUN(clauses_override_the_cost_model);
  RUN(a_time_loop_is_skewed_by_isl);
  RUN(a_chain_gains_nothing_unless_forced);
  return check_status();
}

/* From plain loops to statements, subscripts and dependences. */
#include "testsuite/lib/check.h"
#include "testsuite/unit/aux/regions.h"

static void finish(test_region *r, loop_model *model) {
  if (model)
    model_destroy(model);
  ir_context_destroy(r->ir);
}

/* Whether the region's one dependence has just this distance. */
static bool has_distance(loop_model *model, dependence_kind kind, const char *distance) {
  dependence_list all = dependences_find(model);
  if (all.count != 1 || all.items[0]->kind != kind)
    return false;
  isl_set *found = isl_map_deltas(isl_map_copy(all.items[0]->pairs));
  isl_set *wanted = isl_set_read_from_str(model->isl, distance);
  found = isl_set_project_out(found, isl_dim_param, 0, (unsigned)isl_set_dim(found, isl_dim_param));
  bool same = isl_set_is_equal(found, wanted) == isl_bool_true;
  isl_set_free(found);
  isl_set_free(wanted);
  return same;
}

static void flat_offsets_become_rows_and_columns(void) {
  test_region *r = region_create();
  add_shift(r, -1, 1);
  loop_model *model = model_of(r);
  CHECK_INT(model->arrays.count, 1);
  CHECK_INT(model->arrays.items[0]->strides.count, 2);
  CHECK(has_distance(model, DEPENDENCE_AFTER_WRITE, "{ S0[1, -1] }"));
  finish(r, model);
}

static void reading_ahead_is_told_from_reading_behind(void) {
  test_region *r = region_create();
  add_shift(r, 0, 1);
  loop_model *model = model_of(r);
  CHECK(has_distance(model, DEPENDENCE_AFTER_READ, "{ S0[0, 1] }"));
  finish(r, model);
}

static void a_walking_pointer_needs_no_memory(void) {
  test_region *r = region_create();
  ir_context *ir = r->ir;
  ir_builder at = r->top;
  ir_expr *walker = ir_put_let(&at, "walker", r->a);
  enter_all(r, &at, "i");
  enter_all(r, &at, "j");
  ir_put_store(&at, walker, ir_real(ir, ir_float(64), 1));
  ir_put_assign(&at, walker->var, ir_offset(ir, walker, sizeof(double)));
  loop_model *model = model_of(r);
  CHECK_INT(model->statements.count, 1);
  CHECK_INT(dependences_find(model).count, 0);
  finish(r, model);
}

static void a_sum_over_two_loops_has_one_scalar(void) {
  test_region *r = region_create();
  ir_context *ir = r->ir;
  ir_builder at = r->top;
  ir_expr *sum = ir_put_let(&at, "sum", ir_real(ir, ir_float(64), 0));
  ir_expr *i = enter_all(r, &at, "i");
  ir_expr *j = enter_all(r, &at, "j");
  ir_put_assign(&at, sum->var, ir_add(ir, sum, item(r, r->a, i, j)));
  ir_put_store(&r->top, r->b, sum);
  list_push(ir_arena(ir), r->input.clauses.reductions, (region_reduction){IR_ADD, sum->var});
  loop_model *model = model_of(r);
  CHECK_INT(model->statements.count, 3);
  CHECK(model->statements.items[1]->actions.items[0].contribution != NULL);
  finish(r, model);
}

static void a_float_sum_is_not_regrouped_unasked(void) {
  test_region *r = region_create();
  add_product(r);
  loop_model *model = model_of(r);
  CHECK(model->statements.items[0]->actions.items[0].contribution == NULL);
  finish(r, model);
}

static void an_exit_on_data_is_refused_at_its_test(void) {
  test_region *r = region_create();
  ir_context *ir = r->ir;
  ir_expr *walker = ir_put_let(&r->top, "walker", r->a);
  ir_builder at = ir_build_body(&r->top, ir_put(&r->top, IR_LOOP));
  at.location = 42;
  ir_put_break_if(&at, ir_eq(ir, ir_load(ir, ir_index(), walker), r->n));
  at.location = 43;
  ir_put_assign(&at, walker->var, ir_offset(ir, walker, sizeof(double)));
  loop_model *model = model_of(r);
  CHECK(model == NULL);
  CHECK_INT(r->job.refusal.location, 42);
  CHECK_CONTAINS(r->job.refusal.cause, "exit depends on data");
  finish(r, model);
}

int main(void) {
  RUN(flat_offsets_become_rows_and_columns);
  RUN(reading_ahead_is_told_from_reading_behind);
  RUN(a_walking_pointer_needs_no_memory);
  RUN(a_sum_over_two_loops_has_one_scalar);
  RUN(a_float_sum_is_not_regrouped_unasked);
  RUN(an_exit_on_data_is_refused_at_its_test);
  return check_status();
}

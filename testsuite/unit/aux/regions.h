/* Builds small regions of plain loops over arrays of doubles, and takes them through the stages. */
#ifndef STREAMCLK_TESTSUITE_REGIONS_H
#define STREAMCLK_TESTSUITE_REGIONS_H

#include "passes/ir/build.h"
#include "passes/pipeline/pipeline.h"
#include "passes/schedule/schedule.h"

/* A region with the parameters `n`, `a`, `b` and `c`, where each array has rows of n. */
typedef struct {
  ir_context *ir;
  region input;
  pipeline_settings settings;
  pipeline_job job;
  ir_builder top;
  ir_expr *n, *a, *b, *c;
} test_region;

static inline ir_expr *add_parameter(test_region *r, const char *name, ir_type type) {
  return ir_use(r->ir, ir_add_parameter(r->ir, r->input.code, name, type));
}

static inline test_region *region_create(void) {
  static const ir_isa unit = {
      .name = "test", .vector_bytes = 32, .vector_registers = 16, .masked_lane_bits = 32};
  ir_context *ir = ir_context_create(64);
  test_region *r = arena_new(ir_arena(ir), test_region);
  r->ir = ir;
  r->input.code = ir_new_function(ir, "region", ir_void(), 0);
  r->settings.machine = (ir_machine){.isas = {&unit}, .isa_count = 1};
  r->job = (pipeline_job){
      .ir = ir, .memory = ir_arena(ir), .input = &r->input, .settings = &r->settings};
  r->top = ir_build_function(ir, r->input.code);
  r->n = add_parameter(r, "n", ir_index());
  r->a = add_parameter(r, "a", ir_pointer(ir));
  r->b = add_parameter(r, "b", ir_pointer(ir));
  r->c = add_parameter(r, "c", ir_pointer(ir));
  return r;
}

/* Opens a loop from `lower` to below `upper` at `*at`, moves inside it, and returns its counter. */
static inline ir_expr *enter_for(ir_builder *at, const char *name, ir_expr *lower, ir_expr *upper) {
  ir_stmt *loop = ir_put_for(at, name, lower, upper);
  *at = ir_build_body(at, loop);
  return ir_use(at->ir, loop->var);
}

static inline ir_expr *enter_all(test_region *r, ir_builder *at, const char *name) {
  return enter_for(at, name, ir_number(r->ir, 0), r->n);
}

static inline ir_expr *enter_interior(test_region *r, ir_builder *at, const char *name) {
  return enter_for(at, name, ir_number(r->ir, 1), ir_offset(r->ir, r->n, -1));
}

static inline ir_expr *place(test_region *r, ir_expr *array, ir_expr *row, ir_expr *column) {
  ir_context *ir = r->ir;
  return ir_add(ir, array, ir_scale(ir, ir_add(ir, ir_mul(ir, row, r->n), column), sizeof(double)));
}

static inline ir_expr *item(test_region *r, ir_expr *array, ir_expr *row, ir_expr *column) {
  return ir_load(r->ir, ir_float(64), place(r, array, row, column));
}

/* c += a b */
static inline void add_product(test_region *r) {
  ir_builder at = r->top;
  ir_expr *i = enter_all(r, &at, "i");
  ir_expr *j = enter_all(r, &at, "j");
  ir_expr *k = enter_all(r, &at, "k");
  ir_expr *term = ir_mul(r->ir, item(r, r->a, i, k), item(r, r->b, k, j));
  ir_put_store(&at, place(r, r->c, i, j), ir_add(r->ir, item(r, r->c, i, j), term));
}

/* a[i][j] = a[i + down][j + right] + 1 */
static inline void add_shift(test_region *r, int down, int right) {
  ir_context *ir = r->ir;
  ir_builder at = r->top;
  ir_expr *i = enter_interior(r, &at, "i");
  ir_expr *j = enter_interior(r, &at, "j");
  ir_expr *other = item(r, r->a, ir_offset(ir, i, down), ir_offset(ir, j, right));
  ir_put_store(&at, place(r, r->a, i, j), ir_add(ir, other, ir_real(ir, ir_float(64), 1)));
}

/* Null if the region is refused. The caller destroys it. */
static inline loop_model *model_of(test_region *r) {
  loop_nest *nest = nest_normalise(&r->job);
  return nest ? model_build(nest) : NULL;
}

#endif

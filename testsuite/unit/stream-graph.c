/* Kernel bodies and chains of calls, built by hand in the loop language. */
#include "passes/ir/walk.h"
#include "passes/streams/chain.h"
#include "passes/streams/foresight.h"
#include "testsuite/lib/check.h"

static ir_context *ir;
static const ir_isa base_unit = {.name = "base", .vector_bytes = 16, .vector_registers = 16};
static const pipeline_settings pipeline = {
    .machine = {.isas = {&base_unit}, .isa_count = 1, .line_bytes = 64, .l2_bytes = 1 << 20}};

static ir_expr *variable(const char *name, ir_type type) {
  return ir_use(ir, ir_new_var(ir, name, type));
}

/* ---- Bodies */

/* `r = 0; for (k = 0; k < count; k++) r += from[k] * from[k];`, where `from` is the input's slot
   unless `table` is given. */
static const kernel_body *sum_of_squares(ir_expr *count, ir_expr *table, const char **obstacle) {
  ir_expr *x = variable("x", ir_pointer(ir)), *r = variable("r", ir_pointer(ir));
  ir_expr *k = variable("k", ir_index());
  ir_block code = {0};
  ir_builder at = {ir, &code, 0};
  ir_put_store(&at, r, ir_real(ir, ir_float(32), 0));
  ir_put_assign(&at, k->var, ir_number(ir, 0));
  ir_builder turn = ir_build_body(&at, ir_put(&at, IR_LOOP));
  ir_put_break_if(&turn, ir_not(ir, ir_lt(ir, k, count)));
  ir_expr *item = ir_load(ir, ir_float(32), ir_add(ir, table ? table : x, ir_scale(ir, k, 4)));
  ir_put_store(&turn, r, ir_add(ir, ir_load(ir, ir_float(32), r), ir_mul(ir, item, item)));
  ir_put_assign(&turn, k->var, ir_offset(ir, k, 1));
  ir_var *slots[] = {x->var, r->var};
  return body_prepare(ir, &code, &(ir_var_list){slots, 2, 2}, NULL, false, obstacle);
}

static void constant_loops_become_cells(void) {
  const char *obstacle = NULL;
  const kernel_body *body = sum_of_squares(ir_number(ir, 40), NULL, &obstacle);
  CHECK(body && body->code.count == 0);
  if (!body)
    return;
  int read = 0, assigned = 0;
  list_each (cell, body->cells) {
    read += cell->is_read;
    assigned += cell->slot == 1 && cell->after;
  }
  CHECK_INT(read, 40);
  CHECK_INT(assigned, 1);
}

static void other_subscripts_are_refused(void) {
  const char *obstacle = "";
  CHECK(!sum_of_squares(variable("n", ir_index()), NULL, &obstacle));
  CHECK_CONTAINS(obstacle, "'x' at constant subscripts");
}

static void a_pointer_has_a_reach(void) {
  const char *obstacle = NULL;
  ir_expr *table = variable("table", ir_pointer(ir));
  const kernel_body *body = sum_of_squares(ir_number(ir, 1000), table, &obstacle);
  CHECK(body && body->reaches.count == 1 && !body->reads_anywhere);
  if (!body || body->reaches.count != 1)
    return;
  CHECK(ir_is_constant(body->reaches.items[0].start, 0));
  CHECK(ir_is_constant(body->reaches.items[0].end, 4000));
  int counted_loops = 0;
  list_each (statement, body->code)
    counted_loops += (*statement)->kind == IR_FOR;
  CHECK_INT(counted_loops, 1);
}

/* ---- Chains */

typedef struct {
  const char *name;
  ir_expr *address;
  ir_expr *extent; /* null for a connector */
} stream;

static stream array(const char *name, ir_expr *extent) {
  return (stream){name, variable(name, ir_pointer(ir)), extent};
}

/* A call of a kernel of rank 1 that reads its neighbours from `-radius` to `radius`. */
static stream_step call(int radius, stream from, stream to) {
  arena *memory = ir_arena(ir);
  stream_parameter *parameters = arena_array(memory, stream_parameter, 2);
  parameters[0] = (stream_parameter){"x", STREAM_IN, .neighbour_rank = radius > 0,
                                     .window_lo = {-radius}, .window_hi = {radius}};
  parameters[1] = (stream_parameter){.name = "r", .role = STREAM_OUT};
  stream_kernel kernel = {"square", 2, parameters, 0, false};
  stream_call *made = arena_new(memory, stream_call);
  *made = (stream_call){.kind = STREAM_KERNEL,
                        .name = kernel.name,
                        .kernel = arena_copy(memory, &kernel, sizeof kernel)};
  stream_step step = {.call = made, .values = arena_array(memory, ir_expr *, 4)};
  for (int i = 0; i < 2; i++) {
    stream s = i == 0 ? from : to;
    step.values[i] = s.address;
    step.values[2 + i] = s.extent;
    list_push(memory, made->operands,
              (stream_operand){.name = s.name,
                               .base = i,
                               .is_connector = !s.extent,
                               .item_bytes = 4,
                               .item_type = ir_float(32),
                               .extent_count = s.extent != NULL,
                               .extents = {2 + i}});
  }
  step.body = sum_of_squares(ir_number(ir, 2 * radius + 1), NULL, &step.obstacle);
  return step;
}

static connector_future future_of(void *data, const stream_graph *done, ir_expr *address) {
  (void)done;
  return address == data ? FUTURE_READ : FUTURE_UNREAD;
}

static bool may_alias(void *data, ir_expr *a, ir_expr *b) {
  (void)data, (void)a, (void)b;
  return true;
}

/* Fuses two calls, after which the connector at `live` is still needed. */
static fused_chain fuse(stream_step first, stream_step second, ir_expr *live) {
  stream_step steps[] = {first, second};
  table hints = table_create(ir_arena(ir));
  int phases = 0;
  chain_settings settings = {&pipeline, {live, future_of, may_alias}, &hints, &phases, "of that"};
  return chain_fuse(ir, steps, 2, &settings);
}

static void connectors_find_their_place(void) {
  ir_expr *n = variable("n", ir_index());
  stream x = array("x", n), y = array("y", n), t = array("t", NULL);
  fused_chain pointwise = fuse(call(1, x, t), call(0, t, y), NULL);
  CHECK(pointwise.step_count == 2 && pointwise.outcome.vectorised);
  CHECK_CONTAINS(pointwise.outcome.schedule, "stays in registers");
  CHECK_CONTAINS(pointwise.listing, "'x' and 'y' overlap");

  fused_chain stencils = fuse(call(2, x, t), call(3, t, y), NULL);
  CHECK_CONTAINS(stencils.outcome.schedule, "is kept in 1 row of a tile");
  CHECK_CONTAINS(stencils.listing, "on [5 .. ");
  CHECK_CONTAINS(stencils.listing, "phase 1 is needed at offsets [-3, 3]");

  fused_chain kept = fuse(call(0, x, t), call(0, t, y), t.address);
  CHECK_INT(kept.step_count, 2);
  CHECK_CONTAINS(kept.outcome.schedule, "is stored, because of that");
}

static void hazards_cut_a_chain(void) {
  stream x = array("x", variable("n", ir_index())), t = array("t", NULL);
  CHECK_INT(fuse(call(0, x, t), call(0, t, x), NULL).step_count, 2);
  fused_chain in_place = fuse(call(1, x, t), call(0, t, x), NULL);
  CHECK_INT(in_place.step_count, 1);
}

static void constant_shapes_are_checked(void) {
  stream four = array("four", ir_number(ir, 4)), five = array("five", ir_number(ir, 5));
  stream_step differing = call(0, four, five), too_narrow = call(3, four, array("t", NULL));
  known_shapes known = shapes_create(ir);
  const requirement *fault = shapes_add_call(ir, &known, &differing);
  CHECK_CONTAINS(fault ? fault->cause : "", "'four' is [4], 'five' is [5]");
  CHECK(!shapes_add_call(ir, &known, &too_narrow));
}

int main(void) {
  ir = ir_context_create(64);
  RUN(constant_loops_become_cells);
  RUN(other_subscripts_are_refused);
  RUN(a_pointer_has_a_reach);
  RUN(connectors_find_their_place);
  RUN(hazards_cut_a_chain);
  RUN(constant_shapes_are_checked);
  ir_context_destroy(ir);
  return check_status();
}

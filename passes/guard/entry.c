/* A rebuilt region's entry: the guard, the buffers, the call of the loops, and the results. */
#include "passes/guard/tests.h"

enum {
  GUARD_OPERATIONS = 3000000,
  BUFFER_ALIGNMENT = 64
};

/* By division and not by a mask, so that the guard's intervals can follow it. */
static ir_expr *in_whole_lines(ir_context *ir, ir_expr *bytes) {
  ir_expr *lines = ir_binary(ir, IR_FLOOR_DIV, ir_offset(ir, bytes, BUFFER_ALIGNMENT - 1),
                             ir_number(ir, BUFFER_ALIGNMENT));
  return ir_scale(ir, lines, BUFFER_ALIGNMENT);
}

static ir_expr *bytes_of(ir_context *ir, const heap_buffer *buffer) {
  return in_whole_lines(ir, storage_buffer_bytes(ir, buffer));
}

static void allocate_buffers(guard_writer *g, const storage_plan *storage) {
  ir_context *ir = g->ir;
  if (storage->buffers.count == 0)
    return;
  ir_expr *total = ir_number(ir, BUFFER_ALIGNMENT);
  list_each (buffer, storage->buffers)
    total = ir_add(ir, total, bytes_of(ir, *buffer));
  ir_expr *memory = guard_allocate(g, total);
  ir_expr *number =
      ir_convert(ir, ir_index(), ir_convert(ir, ir_unsigned(memory->type.bits), memory));
  ir_expr *next = ir_add(ir, memory, ir_sub(ir, in_whole_lines(ir, number), number));
  list_each (buffer, storage->buffers) {
    ir_put_assign(&g->at, (*buffer)->pointer, next);
    next = ir_add(ir, ir_use(ir, (*buffer)->pointer), bytes_of(ir, *buffer));
  }
}

/* Detecting the CPU may take a call. Were that inlined beside the original loop, their function
   would save its registers on every run. */
static ir_function *choice_between(const guard_writer *g, const target_list *targets) {
  ir_context *ir = g->ir;
  const ir_function *first = targets->items[0].function;
  if (!first->isa)
    return targets->items[0].function;
  const char *name = arena_format(g->model->memory, "%s_choice", g->model->job->input->code->name);
  ir_function *choice = ir_new_function(ir, name, ir_void(), first->location);
  choice->is_never_inlined = true;
  ir_expr_list arguments = {0};
  list_each (parameter, first->parameters) {
    ir_var *own = ir_add_parameter(ir, choice, (*parameter)->name, (*parameter)->type);
    list_push(g->model->memory, arguments, ir_use(ir, own));
  }
  ir_builder at = ir_build_function(ir, choice);
  targets_call(&at, targets, arguments.items);
  return choice;
}

static void call_loops(const guard_writer *g, const planned_loops *loops,
                       const target_list *targets) {
  ir_context *ir = g->ir;
  if (loops->result_bytes > 0)
    ir_put_assign(&g->at, loops->results,
                  ir_use(ir, ir_new_storage(ir, "results", loops->result_bytes)));
  ir_expr_list arguments = {0};
  list_each (parameter, loops->function->parameters)
    list_push(g->model->memory, arguments, ir_use(ir, *parameter));
  const ir_callee *choice = ir_callee_of_function(ir, choice_between(g, targets));
  ir_put_eval(&g->at, ir_call(ir, ir_void(), choice, arguments.count, arguments.items));
}

/* A result may be written in terms of another's first value, so all are read before any is set. */
static void hand_back_results(const guard_writer *g, const planned_loops *loops) {
  ir_context *ir = g->ir;
  const loop_nest *nest = g->model->nest;
  ir_expr **values = arena_array(g->model->memory, ir_expr *, nest->results.count);
  for (int i = 0; i < nest->results.count; i++)
    values[i] = ir_put_let(&g->at, "result", codegen_result(g->model, loops, i));
  for (int i = 0; i < nest->results.count; i++)
    ir_put_assign(&g->at, nest->results.items[i].var, values[i]);
  list_each (cell, nest->cells)
    if ((*cell)->variable)
      ir_put_store(&g->at, (*cell)->address, ir_use(ir, (*cell)->variable))->guard =
          ir_use(ir, (*cell)->assigned);
}

/* The tests themselves add parameters to the model, so their limits are written last, but into
   a block that runs first. */
static void test_everything(guard_writer *g) {
  loop_model *model = g->model;
  guard_writer limits = guard_enter(g, ir_put_if(&g->at, ir_truth(g->ir, true)));
  for (int i = 0; i < model->parameters.count; i++) {
    guard_limit(&limits, guard_checked(&limits, model->parameters.items[i]), MODEL_PARAMETER_LIMIT);
    interval_declare(&g->intervals, model->parameters.items[i],
                     interval_of(&limits.intervals, model->parameters.items[i]));
  }
  int limited = model->parameters.count;
  guard_test_assumptions(g);
  guard_test_requirements(g, false);
  list_each (array, model->arrays)
    if ((*array)->written)
      guard_test_rows(g, *array);
  guard_test_overlaps(g);
  guard_test_requirements(g, true);
  for (int i = limited; i < model->parameters.count; i++)
    guard_limit(&limits, guard_checked(&limits, model->parameters.items[i]), MODEL_PARAMETER_LIMIT);
}

static ir_expr *grant_unit(void *ir, ir_expr *e) {
  return e->op == IR_CPU_HAS ? ir_truth(ir, true) : e;
}

/* A short loop may run millions of times, so its sizes are tested before the CPU is. Those that
   overflow here can only give a poor choice, and the tests that follow catch them. */
static void test_gain(guard_writer *g, gain_test pays) {
  ir_rewriter on_any_cpu = ir_rewriter_create(g->ir);
  on_any_cpu.visit = grant_unit;
  on_any_cpu.data = g->ir;
  ir_expr *large = ir_rewrite(&on_any_cpu, pays.holds);
  guard_fail_if(g, ir_not(g->ir, large), pays.otherwise);
  if (large != pays.holds)
    guard_fail_if(g, ir_not(g->ir, pays.holds), pays.otherwise);
}

void guard_build_entry(loop_model *model, const storage_plan *storage, const planned_loops *loops,
                       const target_list *targets, gain_test pays, region_outcome *outcome) {
  ir_context *ir = model->ir;
  const ir_function *code = model->job->input->code;
  ir_function *entry = ir_new_function(ir, arena_format(model->memory, "%s_guard", code->name),
                                       ir_signed(32), code->location);
  entry->parameters = code->parameters;
  guard_writer g = {.model = model,
                    .ir = ir,
                    .outcome = outcome,
                    .at = ir_build_function(ir, entry),
                    .intervals = table_create(model->memory),
                    .checked = table_create(model->memory)};
  model_start_budget(model, GUARD_OPERATIONS);
  guard_load_cells(&g);
  test_gain(&g, pays);
  test_everything(&g);
  allocate_buffers(&g, storage);
  call_loops(&g, loops, targets);
  guard_release(&g);
  hand_back_results(&g, loops);
  ir_put_return(&g.at, ir_integer(ir, ir_signed(32), 0));
  outcome->entry = entry;
  model_check_budget(model, "building its guard");
}

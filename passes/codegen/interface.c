/* What goes into the function that holds the loops, and the results that come out of it. */
#include "passes/codegen/writer.h"
#include "passes/nest/facts.h"

enum {
  RESULT_ALIGNMENT = 16
};

/* The load that a result comes from, or null if it is fixed. */
static ir_expr *result_load(const loop_model *model, const nest_result *result) {
  if (nest_is_fixed(model->nest, result->value))
    return NULL;
  return result->value->op == IR_LOAD ? result->value : result->value->operands[0];
}

static int64_t result_offset(const loop_model *model, int position) {
  int64_t offset = 0;
  for (int i = 0; i < position; i++) {
    const ir_expr *load = result_load(model, &model->nest->results.items[i]);
    if (load)
      offset += (ir_type_bytes(load->type) / RESULT_ALIGNMENT + 1) * RESULT_ALIGNMENT;
  }
  return offset;
}

static ir_expr *result_address(const loop_model *model, const planned_loops *loops, int position) {
  return ir_offset(model->ir, ir_use(model->ir, loops->results), result_offset(model, position));
}

ir_expr *codegen_result(const loop_model *model, const planned_loops *loops, int position) {
  const nest_result *result = &model->nest->results.items[position];
  const ir_expr *load = result_load(model, result);
  if (!load)
    return result->value;
  ir_expr *left = ir_load(model->ir, load->type, result_address(model, loops, position));
  return ir_convert(model->ir, result->var->type, left);
}

static void write_results(const code_writer *w) {
  const loop_model *model = w->model;
  for (int i = 0; i < model->nest->results.count; i++) {
    const ir_expr *load = result_load(model, &model->nest->results.items[i]);
    list_each (array, model->arrays)
      if (load && (*array)->base == load->operands[0]) {
        const scalar_home *home = table_get(&w->storage->homes, *array);
        ir_put_store(&w->at, result_address(model, w->loops, i), ir_use(model->ir, home->variable));
      }
  }
}

static void take_if_used(const loop_model *model, ir_function *function, const table *used,
                         ir_var *var) {
  if (table_get(used, var))
    list_push(model->memory, function->parameters, var);
}

static void find_parameters(const loop_model *model, const storage_plan *storage,
                            planned_loops *loops) {
  ir_function *function = loops->function;
  ir_expr_list parts = ir_block_parts(model->ir, &function->body);
  table used = table_create(model->memory);
  list_each (part, parts)
    if ((*part)->var)
      table_put(&used, (*part)->var, *part);
  list_each (parameter, model->job->input->code->parameters)
    take_if_used(model, function, &used, *parameter);
  list_each (cell, model->nest->cells)
    take_if_used(model, function, &used, (*cell)->value);
  list_each (buffer, storage->buffers)
    take_if_used(model, function, &used, (*buffer)->pointer);
  take_if_used(model, function, &used, loops->results);
}

void write_interface(const code_writer *w) {
  const loop_model *model = w->model;
  w->loops->results = ir_new_var(model->ir, "results", ir_pointer(model->ir));
  w->loops->result_bytes = result_offset(model, model->nest->results.count);
  write_results(w);
  find_parameters(model, w->storage, w->loops);
}

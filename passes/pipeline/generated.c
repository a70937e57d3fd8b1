/* The pipeline's ways in for code that we write ourselves: stream graphs and node batches. */
#include "passes/codegen/codegen.h"
#include "passes/ir/print.h"
#include "passes/ir/walk.h"
#include "passes/pipeline/pipeline.h"

/* A function that takes what `model` takes, with its own parameters as `*arguments`. A parameter
   by reference is handed on as the pointer that it is. */
static ir_function *new_wrapper(ir_context *ir, const ir_function *model, ir_expr_list *arguments) {
  ir_function *wrapper = ir_new_function(ir, model->name, ir_void(), model->location);
  list_each (each, model->parameters) {
    ir_type type = (*each)->by_reference ? ir_pointer(ir) : (*each)->type;
    ir_var *parameter = ir_add_parameter(ir, wrapper, (*each)->name, type);
    list_push(ir_arena(ir), *arguments, ir_use(ir, parameter));
  }
  return wrapper;
}

static ir_expr *call_with(ir_context *ir, ir_function *function, const ir_expr_list *arguments) {
  return ir_call(ir, function->result, ir_callee_of_function(ir, function), arguments->count,
                 arguments->items);
}

static bool improves_on_plans(ir_context *ir, const region_outcome *outcome,
                              const ir_function *planned) {
  bool has_threads = false;
  ir_block all = ir_all_stmts(ir, &planned->body);
  list_each (statement, all)
    has_threads |= (*statement)->plan.threads != IR_ALONE;
  return outcome->verdict == REGION_REBUILT && outcome->vectorised &&
         (outcome->threaded || !has_threads);
}

ir_function *pipeline_optimise(ir_context *ir, const region *input,
                               const pipeline_settings *settings, region_outcome *outcome) {
  *outcome = pipeline_rebuild(ir, input, settings);
  if (input->planned && !improves_on_plans(ir, outcome, input->code))
    return pipeline_finish(ir, input->code, settings, outcome);
  if (outcome->verdict != REGION_REBUILT)
    return input->code;
  ir_expr_list arguments = {0};
  ir_function *wrapper = new_wrapper(ir, input->code, &arguments);
  ir_builder at = ir_build_function(ir, wrapper);
  ir_rewriter own = ir_rewriter_create(ir);
  for (int i = 0; i < arguments.count; i++)
    ir_rewriter_bind(&own, input->code->parameters.items[i], arguments.items[i]);
  ir_expr *failed = ir_put_let(&at, "failed", ir_integer(ir, outcome->entry->result, 1));
  ir_builder tried =
      input->keeps_plans
          ? ir_build_otherwise(&at, ir_put_if(&at, ir_rewrite(&own, input->keeps_plans)))
          : at;
  ir_put_assign(&tried, failed->var, call_with(ir, outcome->entry, &arguments));
  if (input->observe)
    input->observe(ir, wrapper, outcome, failed);
  if (outcome->guards.count > 0 || input->keeps_plans) {
    ir_builder plain = ir_build_body(&at, ir_put_if(&at, ir_convert(ir, ir_bool(), failed)));
    ir_function *as_given = input->planned
                                ? pipeline_finish(ir, input->code, settings, &(region_outcome){0})
                                : input->code;
    ir_put_eval(&plain, call_with(ir, as_given, &arguments));
  }
  return wrapper;
}

ir_function *pipeline_finish(ir_context *ir, ir_function *planned,
                             const pipeline_settings *settings, region_outcome *outcome) {
  target_list targets = targets_build(ir, &(planned_loops){.function = planned}, settings);
  ir_expr_list arguments = {0};
  ir_function *wrapper = new_wrapper(ir, planned, &arguments);
  ir_builder at = ir_build_function(ir, wrapper);
  targets_call(&at, &targets, arguments.items);
  if (pipeline_dumps(settings, "code")) {
    text listing = text_create(ir_arena(ir));
    ir_print_program(ir, &listing, wrapper);
    settings->dump("code", planned->name, listing.bytes);
  }
  text summary = text_create(ir_arena(ir));
  targets_describe(&summary, &targets);
  *outcome = (region_outcome){.verdict = REGION_REBUILT,
                              .summary = summary.bytes,
                              .schedule = "",
                              .threaded = targets.items[0].threads != IR_ALONE,
                              .vectorised = targets.items[0].lanes > 1};
  return wrapper;
}

/* Builds, prints and frees a model, and keeps isl within a budget. */
#include "passes/model/model.h"

#include "passes/ir/print.h"
#include "passes/model/parts.h"
#include "passes/model/watchdog.h"

#include <isl/options.h>
#include <stdlib.h>

/* isl counts roughly one operation for each allocation and each pivot. */
enum {
  MODEL_OPERATIONS = 1500000
};

static void release_set(void *set) {
  isl_set_free(set);
}

static void release_map(void *map) {
  isl_map_free(map);
}

static void release_aff(void *aff) {
  isl_aff_free(aff);
}

static void *keep(loop_model *model, void *object, void (*release)(void *)) {
  list_push(model->memory, model->kept, (kept_object){object, release});
  return object;
}

isl_set *model_keep_set(loop_model *model, isl_set *set) {
  return keep(model, set, release_set);
}

isl_map *model_keep_map(loop_model *model, isl_map *map) {
  return keep(model, map, release_map);
}

isl_aff *model_keep_aff(loop_model *model, isl_aff *aff) {
  return keep(model, aff, release_aff);
}

void model_start_budget(loop_model *model, unsigned long operations) {
  isl_ctx_reset_error(model->isl);
  isl_ctx_reset_operations(model->isl);
  isl_ctx_set_max_operations(model->isl, operations);
}

bool model_failed(const loop_model *model) {
  return isl_ctx_last_error(model->isl) != isl_error_none;
}

void model_fail(loop_model *model, const char *cause) {
  isl_handle_error(model->isl, isl_error_invalid, cause, __FILE__, __LINE__);
}

bool model_check_budget(loop_model *model, const char *work) {
  if (model_failed(model))
    job_refuse(model->job, 0,
               arena_format(model->memory, "%s takes more than the compile-time budget", work),
               "mark smaller parts of it");
  return !job_refused(model->job);
}

nest_loop *statement_loop(const model_statement *statement, int d) {
  return nest_ancestor(statement->parent, d + 1);
}

loop_model *model_build(loop_nest *nest) {
  arena *memory = nest->job->memory;
  loop_model *model = arena_new(memory, loop_model);
  *model = (loop_model){.job = nest->job,
                        .ir = nest->ir,
                        .memory = memory,
                        .nest = nest,
                        .isl = isl_ctx_alloc(),
                        .intervals = table_create(memory),
                        .iterations = table_create(memory),
                        .bounds = table_create(memory)};
  isl_options_set_on_error(model->isl, ISL_ON_ERROR_CONTINUE);
  watchdog_start(model->isl, WATCHDOG_SECONDS * 1000);
  model_start_budget(model, MODEL_OPERATIONS);
  const char *work = "describing its accesses";
  list_each (statement, nest->statements)
    if (model_check_budget(model, work))
      statement_add(model, *statement);
  if (model_check_budget(model, work))
    arrays_find(model);
  list_each (array, model->arrays)
    if (model_check_budget(model, work))
      relations_build(model, *array);
  list_each (statement, model->statements)
    if (model_check_budget(model, work))
      updates_find(model, *statement);
  return model;
}

void model_destroy(loop_model *model) {
  if (watchdog_stop()) {
    model->job->timed_out = true;
    model->job->refusal.cause = NULL;
    job_refuse(
        model->job, 0,
        arena_format(model->memory, "analysing it was stopped after %d seconds", WATCHDOG_SECONDS),
        "mark it with '#pragma streamclk off', or mark smaller parts of it");
  }
  list_each (kept, model->kept)
    kept->release(kept->object);
  isl_ctx_free(model->isl);
}

static void print_and_free(text *out, char *listing) {
  text_add(out, "%s\n", listing ? listing : "?");
  free(listing);
}

void model_print_map(text *out, isl_map *map) {
  print_and_free(out, isl_map_to_str(map));
}

static void print_access(text *out, const model_access *access) {
  text_add(out, "  %s %s", access->writes ? "writes" : "reads", access->array->name);
  list_each (subscript, access->subscripts) {
    text_add(out, "[");
    ir_print_expr(out, *subscript);
    text_add(out, "]");
  }
  text_add(out, access->relation ? ": " : "\n");
  if (access->relation)
    model_print_map(out, access->relation);
}

void model_print(text *out, const loop_model *model) {
  list_each (array, model->arrays) {
    text_add(out, "%s %s", (*array)->is_scalar ? "scalar" : "array", (*array)->name);
    list_each (stride, (*array)->strides) {
      text_add(out, stride == (*array)->strides.items ? " with strides " : ", ");
      ir_print_expr(out, *stride);
    }
    text_add(out, "\n");
  }
  list_each (statement, model->statements) {
    print_and_free(out, isl_set_to_str((*statement)->domain));
    list_each (access, (*statement)->accesses)
      print_access(out, *access);
  }
}

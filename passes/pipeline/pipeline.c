/* The pipeline, as a list of stages. */
#include "passes/pipeline/pipeline.h"

#include "passes/guard/guard.h"
#include "passes/ir/print.h"
#include "passes/schedule/schedule.h"

#include <string.h>

/* A plan that has passed its check, and its code. */
typedef struct {
  plan_node *plan;
  storage_plan storage;
  planned_loops loops;
} scheduled_region;

bool pipeline_dumps(const pipeline_settings *settings, const char *stage) {
  const char *wanted = settings->dump_stage;
  return settings->dump && wanted && (strcmp(wanted, stage) == 0 || strcmp(wanted, "all") == 0);
}

/* Runs `print`, which writes to `listing`, if the stage is to be dumped. */
#define DUMP(job, stage, print)                                                                    \
  do {                                                                                             \
    if (pipeline_dumps((job)->settings, stage)) {                                                  \
      text listing = text_create((job)->memory);                                                   \
      print;                                                                                       \
      (job)->settings->dump(stage, (job)->input->code->name, listing.bytes);                       \
    }                                                                                              \
  } while (0)

static bool try_schedule(loop_model *model, const dependence_list *dependences,
                         schedule_effort effort, scheduled_region *result) {
  result->plan = schedule_plan(model, dependences, effort);
  if (!result->plan || !plan_check(model, result->plan, dependences) ||
      !storage_assign(model, result->plan, &result->storage) || model_failed(model))
    return false;
  threads_fit_storage(model, result->plan, &result->storage);
  result->loops = codegen_loops(model, result->plan, &result->storage);
  const pipeline_job *job = model->job;
  return !model_failed(model) &&
         (job->input->generated ||
          targets_fit_budget(job->ir, &result->loops, &job->settings->machine));
}

static bool schedule(loop_model *model, const dependence_list *dependences,
                     scheduled_region *result) {
  for (schedule_effort effort = 0; effort < EFFORT_COUNT; effort++)
    if (try_schedule(model, dependences, effort, result))
      return true;
  return job_refuse(model->job, 0,
                    "scheduling and compiling it takes more than the compile-time budget",
                    "mark smaller parts of it");
}

static region_outcome no_gain(const char *cause) {
  return (region_outcome){.verdict = REGION_NO_GAIN, .refusal.cause = cause};
}

static const char *why_no_gain(const loop_model *model) {
  const char *cause = "no other order, tiles or vectors are likely to be faster";
  if (!model->helpful_clause)
    return cause;
  return arena_format(model->memory,
                      "%s; the clause %s would allow vectors, and may change the result", cause,
                      model->helpful_clause);
}

/* Calls that are fused one by one have vectors already, so only tiles can beat them. */
static ir_expr *tiles_are_used(const loop_model *model, plan_node *plan) {
  ir_expr *used = ir_truth(model->ir, false);
  node_list nodes = plan_nodes(model, plan);
  list_each (node, nodes)
    if ((*node)->kind == PLAN_TILE && (*node)->amount.kind != AMOUNT_SLAB)
      used =
          (*node)->tiles_if ? ir_or(model->ir, used, (*node)->tiles_if) : ir_truth(model->ir, true);
  return used;
}

/* If that never holds, it says why the region is left as written. */
static gain_test find_gain(loop_model *model, plan_node *plan) {
  ir_context *ir = model->ir;
  bool gains = schedule_gains(model, plan);
  gain_test pays = {ir_truth(ir, false), "it has too few iterations to gain"};
  if (gains)
    pays = schedule_pays_if(model, plan);
  pays.holds = ir_or(ir, pays.holds, schedule_threads_pay_if(model, plan, gains));
  if (!gains && ir_is_constant(pays.holds, 0))
    pays.otherwise = why_no_gain(model);
  if (model->job->input->holds_calls) {
    ir_expr *tiled = tiles_are_used(model, plan);
    pays.holds = ir_and(ir, pays.holds, tiled);
    if (ir_is_constant(tiled, 0))
      pays.otherwise = "its calls gain nothing from tiles, and are fused where they stand";
  }
  return pays;
}

static void forget_copies(const loop_model *model, plan_node *plan) {
  node_list nodes = plan_nodes(model, plan);
  list_each (node, nodes)
    if ((*node)->kind == PLAN_LOOP) {
      (*node)->amount = (plan_amount){AMOUNT_FIXED, 1};
      (*node)->diagonal = NULL;
    }
}

/* Without their vectors, the rows of such a plan only run in the source's order. */
static bool has_lost_diagonals(const loop_model *model, plan_node *plan,
                               const target_copy *widest) {
  node_list nodes = plan_nodes(model, plan);
  list_each (node, nodes)
    if ((*node)->diagonal)
      return widest->lanes <= 1 && widest->threads == IR_ALONE;
  return false;
}

static void describe(const loop_model *model, plan_node *plan, const target_list *targets,
                     region_outcome *outcome) {
  const ir_isa *widest = targets->items[0].isa;
  if (!targets->items[0].has_copies || has_lost_diagonals(model, plan, &targets->items[0]))
    forget_copies(model, plan);
  text summary = text_create(model->memory);
  plan_summarise(&summary, model, plan, widest);
  targets_describe(&summary, targets);
  text_separate(&summary, "; ");
  text_add(&summary, "%d run-time guard%s", outcome->guards.count,
           outcome->guards.count == 1 ? "" : "s");
  outcome->summary = summary.bytes;
  text listing = text_create(model->memory);
  plan_print(&listing, model, plan, widest);
  outcome->schedule = listing.bytes;
  outcome->threaded = targets->items[0].threads != IR_ALONE;
  outcome->vectorised = targets->items[0].lanes > 1;
}

static region_outcome rebuild_model(pipeline_job *job, loop_model *model) {
  const ir_machine *machine = &job->settings->machine;
  bool always = job->settings->force || job->input->generated;
  region_outcome outcome = {.verdict = REGION_REBUILT};
  DUMP(job, "model", model_print(&listing, model));
  if (model->statements.count == 0)
    return no_gain("its loops do nothing that is used");

  dependence_list dependences = dependences_find(model);
  DUMP(job, "dependences", dependences_print(&listing, &dependences));
  scheduled_region scheduled;
  if (job_refused(job) || !schedule(model, &dependences, &scheduled))
    return outcome;
  DUMP(job, "schedule", plan_print(&listing, model, scheduled.plan, machine->isas[0]));
  DUMP(job, "loops", ir_print_function(&listing, scheduled.loops.function));
  if (job->input->planned && !job->settings->force && plan_keeps_order(model, scheduled.plan))
    return no_gain("it has its best order already");
  gain_test pays =
      always ? (gain_test){.holds = ir_truth(job->ir, true)} : find_gain(model, scheduled.plan);
  if (ir_is_constant(pays.holds, 0))
    return no_gain(pays.otherwise);

  target_list targets = targets_build(job->ir, &scheduled.loops, job->settings);
  if (!always && has_lost_diagonals(model, scheduled.plan, &targets.items[0]))
    return no_gain(why_no_gain(model));
  guard_build_entry(model, &scheduled.storage, &scheduled.loops, &targets, pays, &outcome);
  DUMP(job, "code", ir_print_program(job->ir, &listing, outcome.entry));
  describe(model, scheduled.plan, &targets, &outcome);
  return outcome;
}

region_outcome pipeline_rebuild(ir_context *ir, const region *input,
                                const pipeline_settings *settings) {
  pipeline_job job = {.ir = ir, .memory = ir_arena(ir), .input = input, .settings = settings};
  region_outcome outcome = {0};
  DUMP(&job, "input", ir_print_program(ir, &listing, input->code));
  loop_nest *nest = nest_normalise(&job);
  if (nest) {
    DUMP(&job, "nest", nest_print(&listing, nest));
    loop_model *model = model_build(nest);
    if (!job_refused(&job))
      outcome = rebuild_model(&job, model);
    model_destroy(model);
  }
  if (job_refused(&job))
    return (region_outcome){
        .verdict = REGION_NOT_ANALYSED, .refusal = job.refusal, .timed_out = job.timed_out};
  return outcome;
}

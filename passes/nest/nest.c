/* The steps from a region's code to its normal form, and how that form is printed. */
#include "passes/ir/print.h"
#include "passes/nest/execute.h"

enum {
  MAX_ITEMS = 6000,
  MAX_PROMOTION_ROUNDS = 12
};

static loop_nest *new_nest(pipeline_job *job) {
  loop_nest *nest = arena_new(job->memory, loop_nest);
  nest->job = job;
  nest->ir = job->ir;
  nest->roles = table_create(job->memory);
  nest->facts = table_create(job->memory);
  nest->intervals = table_create(job->memory);
  return nest;
}

/* A counter in a global first passes for a bound. Once a store to it has been seen, the region
   is executed again with that place as a variable. */
static loop_nest *execute_and_settle(pipeline_job *job) {
  cell_list promoted = {0};
  for (int round = 0;; round++) {
    executor run = {.nest = new_nest(job), .ir = job->ir, .promoted = promoted};
    run.values = table_create(job->memory);
    execute_region(&run);
    if (!job_refused(job))
      addresses_settle(run.nest);
    if (round == MAX_PROMOTION_ROUNDS || !cells_find_stored(&run))
      return run.nest;
    promoted = run.promoted;
    job->refusal = (region_refusal){0};
  }
}

loop_nest *nest_normalise(pipeline_job *job) {
  loop_nest *nest = execute_and_settle(job);
  if (job_refused(job))
    return NULL;
  if (nest_all_items(nest, &nest->body).count > MAX_ITEMS) {
    job_refuse_size(job, "loads, stores and calls", MAX_ITEMS);
    return NULL;
  }
  speculate_loads(nest, &nest->body);
  cells_gather_loads(nest);
  addresses_resolve(nest);
  if (job_refused(job))
    return NULL;
  prune_items(nest);
  delays_unfold(nest);
  prune_items(nest);
  forward_stores(nest);
  speculate_loads(nest, &nest->body);
  prune_items(nest);
  keep_last_stores(nest);
  statements_form(nest);
  return job_refused(job) ? NULL : nest;
}

static void print_loops(text *out, nest_loop *loop, int known_depth) {
  if (nest_depth(loop) <= known_depth)
    return;
  print_loops(out, loop->parent, known_depth);
  text_indent(out, loop->depth - 1);
  text_add(out, "for %s_%d", loop->counter->name, loop->counter->id);
  ir_print_after(out, " in [", loop->lower);
  ir_print_after(out, ", ", loop->upper);
  text_add(out, ")\n");
}

static void print_statement(text *out, const nest_statement *statement, int number) {
  list_each (action, statement->actions) {
    text_indent(out, nest_depth(statement->parent));
    text_add(out, "S%d: ", number);
    ir_print_after(out, "[", (*action)->address);
    ir_print_after(out, (*action)->address ? "] = " : "", (*action)->value);
    ir_print_after(out, " if ", (*action)->guard);
    text_add(out, "\n");
  }
}

void nest_print(text *out, const loop_nest *nest) {
  list_each (cell, nest->cells) {
    text_add(out, "%s_%d", (*cell)->value->name, (*cell)->value->id);
    ir_print_after(out, " = [", (*cell)->address);
    text_add(out, "]\n");
  }
  list_each (assumption, nest->assumptions) {
    ir_print_after(out, "assume ", (*assumption)->value);
    text_add(out, " in [%lld, %lld]\n", (long long)(*assumption)->range.low,
             (long long)(*assumption)->range.high);
  }
  nest_loop *previous = NULL;
  for (int i = 0; i < nest->statements.count; i++) {
    const nest_statement *statement = nest->statements.items[i];
    print_loops(out, statement->parent, nest_common_depth(previous, statement->parent));
    print_statement(out, statement, i);
    previous = statement->parent;
  }
  list_each (result, nest->results) {
    text_add(out, "%s_%d", result->var->name, result->var->id);
    ir_print_after(out, " = ", result->value);
    text_add(out, "\n");
  }
}

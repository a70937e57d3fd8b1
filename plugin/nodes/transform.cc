/* The pass's work on nodes: it checks their clocks again, and builds the loop of each stage. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/emit/emit.h"
#include "plugin/marks/outcome.h"
#include "plugin/marks/trace.h"
#include "plugin/nodes/node.h"
#include "plugin/nodes/nodes.h"
#include "plugin/read/read.h"

extern "C" {
#include "passes/nodes/loops.h"
#include "passes/nodes/shortcut.h"
#include "passes/pipeline/pipeline.h"
}

/* Of the functions in a node's plan. */
static const int most_built_apart = 16;
static const int most_fully_optimised = 200;

static bool expand_token_function(const ir_builder *at, void *host, ir_expr *const *arguments,
                                  ir_expr **result, region_refusal *refusal) {
  return read_function(at, (tree)host, arguments, nullptr, result, refusal);
}

/* Returns null if the stage keeps its plain loop. */
static ir_function *try_pipeline(ir_context *ir, const declared_node *node, const stage *s,
                                 loop_library *library) {
  location_t where = (location_t)s->location;
  if (!outcome_wanted_in(node->decl) || s->kind <= STAGE_CONSTANT || !outcome_within_limit(where))
    return nullptr;
  region_outcome outcome = {};
  ir_function *fast = nullptr;
  if (!loops_can_gain(s)) {
    outcome.refusal.cause = s->flags & STAGE_CALLS_OUT ? "a C function is called frame by frame"
                                                       : "a feedback loop runs token by token";
  } else {
    ir_machine machine = emit_machine(node->decl);
    pipeline_settings settings = arguments_pipeline_settings(&machine);
    loop_tools tools = {ir, expand_token_function, &settings, library,
                        arguments.trace ? trace_observe : nullptr};
    fast = loops_build_fast(&tools, node->compiled->net, s, &outcome);
  }
  if (fast)
    outcome_rebuilt(where,
                    diagnostic_text("batches of %s in node '%s': %s", s->name, name_of(node->decl),
                                    outcome.summary),
                    outcome.schedule);
  else
    outcome_left(where, &outcome.refusal);
  return fast;
}

/* Leaves out the passes that cost most and do least for a short plain loop. */
static void optimise_lightly(tree decl) {
  gcc_options options = global_options;
  gcc_options given = global_options_set;
  cl_optimization_restore(&options, &given, opts_for_fn(decl));
  options.x_flag_tree_vrp = options.x_flag_tree_pre = options.x_flag_tree_dom = 0;
  options.x_flag_tree_pta = options.x_flag_tree_loop_optimize = options.x_flag_thread_jumps = 0;
  options.x_flag_gcse = options.x_flag_expensive_optimizations = options.x_flag_tree_ccp = 0;
  options.x_flag_schedule_insns_after_reload = options.x_flag_rerun_cse_after_loop = 0;
  options.x_flag_tree_reassoc = options.x_flag_tree_dse = options.x_flag_dse = 0;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = build_optimization_node(&options, &given);
}

static tree build_stage(ir_context *ir, const declared_node *node, const stage *s,
                        loop_library *library) {
  if (s->import)
    return (tree)s->import->host;
  loop_library own = {};
  ir_function *loop = try_pipeline(ir, node, s, library->is_large ? library : &own);
  tree decl =
      emit_function(ir, loop ? loop : loops_build_plain(ir, node->compiled->net, s), node->decl);
  if (node->compiled->layout.functions.count > most_fully_optimised)
    optimise_lightly(decl);
  return build_fold_addr_expr(decl);
}

static bool applies_kernel(const stage *s) {
  const token_function *function =
      s->applications.count ? s->applications.items[0].function : nullptr;
  return function && !function->is_arithmetic;
}

/* Kernels come first, as they gain most and the library may fill up. */
static void build_stages(const declared_node *node, tree *entries) {
  const stage_list *stages = &node->compiled->layout.functions;
  ir_context *ir = emit_new_context();
  loop_library library = {};
  library.is_large = stages->count > most_built_apart;
  for (bool kernels : {true, false})
    for (int i = 0; i < stages->count; i++)
      if (applies_kernel(stages->items[i]) == kernels)
        entries[i] = build_stage(ir, node, stages->items[i], &library);
  ir_context_destroy(ir);
}

/* For the feedback loop that ends with LAST, or without it for the whole node. May return null. */
static tree build_shortcut(const declared_node *node, const stage *last) {
  const node_layout *layout = &node->compiled->layout;
  if (!outcome_wanted_in(node->decl) ||
      layout->functions.count + layout->cycles.count > most_fully_optimised)
    return NULL_TREE;
  ir_context *ir = emit_new_context();
  ir_function *shortcut = last ? shortcut_build_for_cycle(ir, node->compiled, last)
                               : shortcut_build(ir, node->compiled);
  tree address =
      shortcut ? build_fold_addr_expr(emit_function(ir, shortcut, node->decl)) : NULL_TREE;
  ir_context_destroy(ir);
  return address;
}

void nodes_transform_file() {
  for (declared_node *node : all_nodes()) {
    if (!node->compiled)
      continue;
    node_message mistake = node_verify(node->compiled);
    if (mistake.cause)
      diagnose_error((location_t)mistake.location, mistake.cause, mistake.remedy);
    if (!varpool_node::get(node->functions))
      continue;
    auto_vec<tree> entries;
    entries.safe_push(build_shortcut(node, nullptr));
    entries.safe_grow(1 + node->compiled->layout.functions.count);
    build_stages(node, entries.address() + 1);
    list_each (last, node->compiled->layout.cycles)
      entries.safe_push(build_shortcut(node, *last));
    replace_node_functions(node, entries);
  }
}

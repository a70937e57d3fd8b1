/* The pass's work on nodes: it checks their clocks again, and builds the loop of each stage. */

#include "plugin/gcc.h"

#include "plugin/arguments.h"
#include "plugin/emit/emit.h"
#include "plugin/marks/outcome.h"
#include "plugin/nodes/node.h"
#include "plugin/nodes/nodes.h"
#include "plugin/read/read.h"

extern "C" {
#include "passes/nodes/loops.h"
#include "passes/nodes/shortcut.h"
#include "passes/pipeline/pipeline.h"
}

/* Each rebuilt loop has a copy for every vector unit, so a huge node gets only so many. */
static const int most_rebuilt_per_node = 32;
static const int most_fully_optimised = 200;

static bool expand_token_function(const ir_builder *at, void *host, ir_expr *const *arguments,
                                  ir_expr **result, region_refusal *refusal) {
  return read_function(at, (tree)host, arguments, nullptr, result, refusal);
}

/* Returns null if the stage keeps its plain loop. */
static ir_function *try_pipeline(ir_context *ir, const declared_node *node, const stage *s,
                                 int *tried) {
  location_t where = (location_t)s->location;
  if (!outcome_wanted_in(node->decl) || s->kind <= STAGE_CONSTANT || !outcome_within_limit(where))
    return nullptr;
  region_outcome outcome = {};
  ir_function *fast = nullptr;
  if (!loops_can_gain(s)) {
    outcome.refusal.cause = s->flags & STAGE_CALLS_OUT ? "a C function is called frame by frame"
                                                       : "a feedback loop runs token by token";
  } else if (++*tried > most_rebuilt_per_node) {
    outcome.refusal.cause = "the node has more than 32 different loops";
  } else {
    ir_machine machine = emit_machine(node->decl);
    pipeline_settings settings = arguments_pipeline_settings(&machine);
    loop_tools tools = {ir, expand_token_function, &settings};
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

static tree build_stage(const declared_node *node, const stage *s, int *tried) {
  ir_context *ir = emit_new_context();
  ir_function *loop = try_pipeline(ir, node, s, tried);
  tree decl =
      emit_function(ir, loop ? loop : loops_build_plain(ir, node->compiled->net, s), node->decl);
  ir_context_destroy(ir);
  if (!loop && node->compiled->layout.functions.count > most_fully_optimised)
    optimise_lightly(decl);
  return build_fold_addr_expr(decl);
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
    int tried = 0;
    list_each (s, node->compiled->layout.functions)
      entries.safe_push((*s)->import ? (tree)(*s)->import->host : build_stage(node, *s, &tried));
    list_each (last, node->compiled->layout.cycles)
      entries.safe_push(build_shortcut(node, *last));
    replace_node_functions(node, entries);
  }
}

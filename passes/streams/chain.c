/* Finds the longest run of calls that can be one nest, and builds it. */
#include "passes/streams/chain.h"

#include "passes/pipeline/pipeline.h"
#include "passes/streams/entry.h"

enum {
  MOST_FUSED_CALLS = 128,
  /* In operations. Most of a stencil's vector loads straddle two cache lines. */
  ACCESS_COST = 4
};

typedef struct {
  stream_graph graph;
  chain_plan plan;
  chain_writer writer;
  const char *obstacle;
} attempt;

static bool share_a_stream(const stream_step *a, const stream_step *b) {
  for (int i = 0; i < a->call->operands.count; i++)
    for (int j = 0; j < b->call->operands.count; j++)
      if (stream_operand_role(a->call, i) != STREAM_PLAIN &&
          a->values[a->call->operands.items[i].base] == b->values[b->call->operands.items[j].base])
        return true;
  return false;
}

/* Calls with nothing in common gain nothing by fusion, and would need each other's guards. */
static bool are_connected(ir_context *ir, const stream_step *steps, int count) {
  bool *reached = arena_array(ir_arena(ir), bool, count);
  int *order = arena_array(ir_arena(ir), int, count), found = 1;
  reached[0] = true;
  for (int next = 0; next < found; next++) {
    for (int i = 0; i < count; i++) {
      if (!reached[i] && share_a_stream(&steps[order[next]], &steps[i])) {
        reached[i] = true;
        order[found++] = i;
      }
    }
  }
  return found == count;
}

/* Returns how many of the steps the graph took. */
static int build_graph(ir_context *ir, const stream_step *steps, int count,
                       const chain_settings *settings, attempt *a) {
  a->graph = graph_create(ir, settings->rank_hints);
  for (int i = 0; i < count; i++) {
    int known = a->graph.requirements.count;
    if (!graph_add(&a->graph, &steps[i])) {
      a->obstacle = a->graph.obstacle;
      return i;
    }
    for (; known < a->graph.requirements.count; known++) {
      a->obstacle = a->graph.requirements.items[known].cause;
      if (ir_is_constant(a->graph.requirements.items[known].holds, 0))
        return i;
    }
  }
  return count;
}

static attempt *try_plan(ir_context *ir, const stream_step *steps, int count,
                         const chain_settings *settings, bool favours_recomputing) {
  attempt *a = arena_new(ir_arena(ir), attempt);
  build_graph(ir, steps, count, settings, a);
  a->obstacle = NULL;
  if (!plan_chain(&a->plan, &a->graph, &settings->oracle, favours_recomputing))
    a->obstacle = a->plan.obstacle;
  else if (!entry_write_nest(&a->writer, &a->plan, &settings->pipeline->machine))
    a->obstacle = a->writer.obstacle;
  return a;
}

/* The work for one element, leaving out the arithmetic on indices. */
static int cost_of(ir_context *ir, const ir_function *nest) {
  int cost = 0;
  ir_expr_list parts = ir_block_parts(ir, &nest->body);
  list_each (part, parts) {
    ir_type type = (*part)->type;
    bool is_data =
        type.kind != IR_POINTER && type.kind != IR_BOOL && !ir_same_type(type, ir_index());
    cost += (*part)->op == IR_LOAD ? ACCESS_COST : is_data && (*part)->operand_count > 0;
  }
  ir_block statements = ir_all_stmts(ir, &nest->body);
  list_each (statement, statements)
    cost += (*statement)->kind == IR_STORE ? ACCESS_COST : 0;
  return cost;
}

static attempt *try_steps(ir_context *ir, const stream_step *steps, int count,
                          const chain_settings *settings) {
  attempt *plain = try_plan(ir, steps, count, settings, false);
  if (plain->obstacle || plain->plan.phases.count < 2)
    return plain;
  attempt *other = try_plan(ir, steps, count, settings, true);
  bool is_better =
      !other->obstacle && cost_of(ir, other->writer.nest) < cost_of(ir, plain->writer.nest);
  return is_better ? other : plain;
}

static void note_ranks(ir_context *ir, const stream_step *steps, int count, table *hints) {
  stream_graph g = graph_create(ir, hints);
  for (int i = 0; i < count; i++)
    graph_add(&g, &steps[i]);
  list_each (c, g.connectors)
    table_put(hints, (*c)->address, (*c)->writer || (*c)->stored ? (*c)->contents : NULL);
}

static fused_chain finish(attempt *a, int count, const char *why_stored,
                          const chain_settings *settings) {
  fused_chain chain = {.step_count = count, .listing = describe_plan(&a->writer)};
  region_outcome loops = {0};
  ir_function *nest = a->writer.nest ? schedule_chain(&a->writer, settings, &loops) : NULL;
  list_each (check, a->writer.checks)
    (*check)->finished =
        pipeline_finish((*check)->ir, (*check)->nest, settings->pipeline, &(region_outcome){0});
  chain.outcome.verdict = REGION_REBUILT;
  chain.outcome.vectorised = loops.vectorised;
  chain.outcome.summary = describe_chain(&a->writer, loops.summary);
  chain.outcome.schedule = describe_connectors(&a->writer, why_stored);
  entry_write(&a->writer, nest, &chain.outcome);
  return chain;
}

static fused_chain fuse_longest(ir_context *ir, const stream_step *steps, int count,
                                const chain_settings *settings) {
  attempt *a = arena_new(ir_arena(ir), attempt);
  const char *obstacle = settings->end_of_run;
  if (count > MOST_FUSED_CALLS) {
    count = MOST_FUSED_CALLS;
    obstacle = "the chain is too long";
  }
  int longest = build_graph(ir, steps, count, settings, a);
  if (longest < count)
    obstacle = a->obstacle;
  for (; longest > 0; longest--) {
    if (!are_connected(ir, steps, longest)) {
      obstacle = "a call that shares no stream with it comes before its reader";
      continue;
    }
    a = try_steps(ir, steps, longest, settings);
    if (!a->obstacle)
      return finish(a, longest, obstacle, settings);
    obstacle = a->obstacle;
  }
  return (fused_chain){.step_count = 1,
                       .outcome = {.verdict = REGION_NOT_ANALYSED, .refusal.cause = obstacle}};
}

fused_chain chain_fuse(ir_context *ir, const stream_step *steps, int count,
                       const chain_settings *settings) {
  fused_chain chain = fuse_longest(ir, steps, count, settings);
  note_ranks(ir, steps, chain.step_count, settings->rank_hints);
  return chain;
}

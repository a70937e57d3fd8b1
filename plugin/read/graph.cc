/* Orders the blocks, finds dominators and natural loops, and gives each block its place in the
   nested code. */

#include "plugin/gcc.h"

#include "plugin/read/graph.h"

static const int max_blocks = 4000;

flow_node *graph_node(const flow_graph *graph, basic_block block) {
  return block ? (flow_node *)table_get(&graph->by_block, block) : nullptr;
}

bool graph_holds(const flow_graph *graph, basic_block block) {
  return block != graph->end && graph_node(graph, block);
}

bool loop_holds(const flow_node *header, const flow_node *node) {
  const flow_node *around = node->loop;
  while (around && around != header)
    around = around->outer_loop;
  return around == header;
}

bool read_never_taken(edge e) {
  if (EDGE_COUNT(e->dest->succs) > 0 || e->dest->index == EXIT_BLOCK ||
      EDGE_COUNT(e->src->succs) == 1)
    return false;
  gimple_stmt_iterator at = gsi_start_nondebug_after_labels_bb(e->dest);
  return !gsi_end_p(at) && gimple_call_builtin_p(gsi_stmt(at), BUILT_IN_UNREACHABLE);
}

static void set_fault(flow_graph *graph, graph_fault fault, edge e) {
  if (graph->fault != GRAPH_SOUND)
    return;
  graph->fault = fault;
  graph->faulty_edge = e;
}

/* ---- Order, dominators and loops */

static void add_in_post_order(flow_graph *graph, basic_block block) {
  arena *memory = graph->by_block.memory;
  flow_node *node = arena_new(memory, flow_node);
  node->block = block;
  table_put(&graph->by_block, block, node);
  for (unsigned i = 0; block != graph->end && i < EDGE_COUNT(block->succs); i++) {
    edge e = EDGE_SUCC(block, i);
    if (e->flags & EDGE_COMPLEX)
      set_fault(graph, GRAPH_ABNORMAL_EDGE, e);
    if (graph->by_block.count > max_blocks)
      set_fault(graph, GRAPH_TOO_LARGE, e);
    if (graph->fault != GRAPH_SOUND || read_never_taken(e))
      continue;
    list_push(memory, node->edges, e);
    if (!graph_node(graph, e->dest))
      add_in_post_order(graph, e->dest);
  }
  list_push(memory, graph->nodes, node);
}

static flow_node *common_dominator(flow_node *a, flow_node *b) {
  while (a != b) {
    if (a->order > b->order)
      a = a->dominator;
    else
      b = b->dominator;
  }
  return a;
}

/* One sweep is enough, because a graph whose back edges matter to dominance is refused. */
static void find_dominators(flow_graph *graph) {
  arena *memory = graph->by_block.memory;
  list_each (each, graph->nodes) {
    flow_node *node = *each;
    list_each (e, node->edges) {
      flow_node *target = graph_node(graph, (*e)->dest);
      if (target->order > node->order) {
        list_push(memory, target->sources, node);
        target->dominator = target->dominator ? common_dominator(target->dominator, node) : node;
      } else if (common_dominator(target, node) == target) {
        list_push(memory, target->latches, node);
      } else {
        set_fault(graph, GRAPH_IRREDUCIBLE, *e);
      }
    }
  }
}

/* Adds NODE, and all that leads to it from HEADER, to HEADER's loop. Inner loops are complete. */
static void add_to_loop(flow_node *header, flow_node *node) {
  if (!node->loop) {
    node->loop = header;
  } else {
    node = node->loop;
    while (node->outer_loop)
      node = node->outer_loop;
    if (node == header)
      return;
    node->outer_loop = header;
  }
  list_each (source, node->sources)
    add_to_loop(header, *source);
}

static void find_loops(flow_graph *graph) {
  for (int i = graph->nodes.count - 1; i >= 0; i--) {
    flow_node *node = graph->nodes.items[i];
    if (is_header(node))
      node->loop = node;
    list_each (latch, node->latches)
      add_to_loop(node, *latch);
  }
}

static void check_exits(flow_graph *graph) {
  list_each (each, graph->nodes) {
    flow_node *loop = (*each)->loop;
    list_each (e, (*each)->edges)
      if (loop && !loop_holds(loop->outer_loop, graph_node(graph, (*e)->dest)))
        set_fault(graph, GRAPH_LONG_EXIT, *e);
  }
}

/* ---- Places */

static void give_place(arena *memory, flow_node *node) {
  flow_node *level = is_header(node) ? node->outer_loop : node->loop;
  flow_node *owner = node->dominator;
  if (owner->loop != level) {
    owner = owner->loop;
    while (owner->outer_loop != level)
      owner = owner->outer_loop;
    list_push(memory, owner->after_loop, node);
  } else if (node->sources.count == 1) {
    node->on_edge = true;
  } else {
    list_push(memory, owner->after_branch, node);
  }
}

/* The targets of the edges that a walk in the order of the code has passed but not yet resolved. */
struct open_edges {
  auto_vec<flow_node *> ahead;
  auto_vec<flow_node *> exits; /* they resume after the innermost loop */
};

static void walk_node(const flow_graph *graph, flow_node *node, open_edges *open);

/* Only the open edges from position FIRST on can arrive at the FOLLOWERS' place. */
static void walk_followers(const flow_graph *graph, const flow_node_list *followers, unsigned first,
                           open_edges *open) {
  list_each (follower, *followers) {
    for (unsigned i = open->ahead.length(); i > first; i--)
      if (open->ahead[i - 1] == *follower)
        open->ahead.unordered_remove(i - 1);
    (*follower)->skippable = open->ahead.length() > first;
    walk_node(graph, *follower, open);
  }
}

static void walk_block(const flow_graph *graph, flow_node *node, open_edges *open) {
  unsigned first = open->ahead.length();
  list_each (e, node->edges) {
    flow_node *target = graph_node(graph, (*e)->dest);
    if (!loop_holds(node->loop, target))
      open->exits.safe_push(target);
    else if (target->on_edge && target->order > node->order)
      walk_node(graph, target, open);
    else
      open->ahead.safe_push(target);
  }
  walk_followers(graph, &node->after_branch, first, open);
}

static void walk_node(const flow_graph *graph, flow_node *node, open_edges *open) {
  if (!is_header(node)) {
    walk_block(graph, node, open);
    return;
  }
  open_edges inside;
  walk_block(graph, node, &inside);
  unsigned first = open->ahead.length();
  open->ahead.safe_splice(inside.exits);
  walk_followers(graph, &node->after_loop, first, open);
}

flow_graph graph_build(arena *memory, basic_block first, basic_block end) {
  flow_graph graph = {};
  graph.by_block = table_create(memory);
  graph.end = end;
  add_in_post_order(&graph, first);
  flow_node **nodes = graph.nodes.items;
  int count = graph.nodes.count;
  for (int i = 0; i < count / 2; i++)
    std::swap(nodes[i], nodes[count - 1 - i]);
  for (int i = 0; i < count; i++)
    nodes[i]->order = i;

  if (graph.fault == GRAPH_SOUND)
    find_dominators(&graph);
  if (graph.fault == GRAPH_SOUND) {
    find_loops(&graph);
    check_exits(&graph);
  }
  if (graph.fault != GRAPH_SOUND)
    return graph;
  for (int i = 1; i < count; i++)
    give_place(memory, nodes[i]);
  open_edges open;
  walk_node(&graph, nodes[0], &open);
  return graph;
}

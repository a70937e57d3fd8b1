/* Finds the nesting of loops and branches in a part of a control-flow graph. It neither needs nor
   changes GCC's own loops and dominators, so it serves any function, current or not. */

#ifndef STREAMCLK_PLUGIN_READ_GRAPH_H
#define STREAMCLK_PLUGIN_READ_GRAPH_H

#include "plugin/read/read.h"

extern "C" {
#include "passes/support/table.h"
}

struct flow_node;
typedef LIST(flow_node *) flow_node_list;

struct flow_node {
  basic_block block;
  LIST(edge) edges;       /* those out of it that can be taken */
  int order;              /* in reverse post-order */
  flow_node_list sources; /* of the edges into it, other than back edges */
  flow_node_list latches; /* of the back edges into it, which make it a loop's header */
  flow_node *dominator;
  flow_node *loop;       /* the header of the innermost loop that holds it, or null */
  flow_node *outer_loop; /* of a header: that of the loop round its own */

  /* A node's code stands on the one edge into it, or else follows the code of another. */
  bool on_edge;
  flow_node_list after_branch; /* the nodes that follow its own branch */
  flow_node_list after_loop;   /* of a header: the nodes that follow its loop */
  bool skippable;              /* control can pass the place where it follows without entering it */
  ir_var *reached;             /* for a skippable node, whether control is to enter it */
};

enum graph_fault {
  GRAPH_SOUND,
  GRAPH_TOO_LARGE,
  GRAPH_ABNORMAL_EDGE,
  GRAPH_IRREDUCIBLE,
  GRAPH_LONG_EXIT, /* an edge leaves more than one loop */
};

struct flow_graph {
  flow_node_list nodes; /* in reverse post-order */
  table by_block;
  basic_block end; /* where the part stops: it has a node, but its code is no part */
  graph_fault fault;
  edge faulty_edge;
};

/* Takes the blocks from FIRST to END. If there is a fault, the rest of the result is incomplete. */
flow_graph graph_build(arena *memory, basic_block first, basic_block end);

/* Null for a block outside the graph. */
flow_node *graph_node(const flow_graph *graph, basic_block block);

/* Whether the code of BLOCK belongs to the graph. */
bool graph_holds(const flow_graph *graph, basic_block block);

/* Whether NODE is in the loop of HEADER, at any depth. A null HEADER holds every node. */
bool loop_holds(const flow_node *header, const flow_node *node);

inline bool is_header(const flow_node *node) {
  return node->latches.count > 0;
}

#endif

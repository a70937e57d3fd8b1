/* Compiles a node, from its equations to its plan, and describes the result. */
#ifndef PASSES_NODES_NODE_H
#define PASSES_NODES_NODE_H

#include "passes/nodes/layout.h"
#include "passes/nodes/signature.h"

typedef struct {
  network *net;
  clocking clocks;
  stage_list sweep;
  node_layout layout;
  node_signature signature;
} compiled_node;

/* Every wire must be defined. Returns null after adding to the network's errors. */
compiled_node *node_compile(network *net);

/* Checks the clocks again with code that shares nothing with the solver. Returns the mistake that
   it finds, which is the compiler's and not the user's, or a message with no cause. */
node_message node_verify(const compiled_node *node);

/* describe.c */

/* Notes on the node's clocks, buffers, latency and state. */
node_messages node_report(const compiled_node *node);

/* The operations as text, with their clocks if `clocks` is not null. */
const char *node_print_equations(const network *net, const clocking *clocks);

/* A picture for Graphviz. */
const char *node_draw(const compiled_node *node);

#endif

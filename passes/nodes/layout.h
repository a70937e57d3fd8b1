/* Lays out a node's state, and writes its plan. Nothing here depends on flags or on the CPU. */
#ifndef PASSES_NODES_LAYOUT_H
#define PASSES_NODES_LAYOUT_H

#include "passes/nodes/stages.h"

typedef struct {
  LIST(int64_t) numbers; /* the header and all its tables */
  const plan_stage *stages;
  const plan_queue *queues;
  int queue_count;
  /* For each of the plan's functions after the shortcut, the first of the stages that share it. */
  stage_list functions;
  stage_list
      cycles; /* for each of the functions after those, the last stage of its feedback loop */
  int64_t state_bytes; /* ENDLESS if there is no plan, as the state would be past the limit */
  int64_t state_alignment;
  bool paces_inputs;
} node_layout;

node_layout layout_plan(const network *net, const stage_list *sweep);

/* The plan as text, for dumps. */
const char *layout_print(arena *memory, const stage_list *sweep, const node_layout *layout);

#endif

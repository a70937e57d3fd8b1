/* What lower.c and views.c share. */
#ifndef PASSES_NODES_LOWERING_H
#define PASSES_NODES_LOWERING_H

#include "passes/nodes/stages.h"

/* The words that sample a wire, first to last. */
typedef struct sampling {
  const word *w;
  const struct sampling *then;
  ir_location location;
} sampling;

/* A stage whose readers are still to be found. */
typedef struct {
  stage *of;
  const operation *op;
  const sampling *sampled;
} pending_stage;

/* A bit for each of the node's parameters. */
typedef struct {
  uint64_t bits[NETWORK_MAX_PARAMETERS / 64];
} input_set;

typedef struct {
  const network *net;
  const clocking *clocks;
  arena *memory;
  stage_list stages;
  LIST(pending_stage) pending;
  int *uses;       /* of each wire, by operations that matter */
  view *views;     /* of each wire, once known */
  bool *resolving; /* whether its view is being found */
  stage **closers; /* the copy that closes a cycle of views at it, if any */
  equation_order loops;
  input_set *inputs; /* that lead to each group of `loops` */
} lowering;

static inline const wire *wire_at(const lowering *l, int index) {
  return &l->net->wires.items[index];
}

stage *lower_add_stage(lowering *l, stage_kind kind, const char *name, ir_location location);

/* Gives a stage a queue for the tokens of a wire. */
view lower_add_queue(lowering *l, stage *writer, int of_wire);

/* Makes a stage copy one operand. */
void lower_set_copy_of(lowering *l, stage *s, source_kind kind, int index, token_type type);

/* The same tokens, in a queue of their own. */
view lower_copied(lowering *l, view tokens, int of_wire);

/* The same tokens, with no gap or overlap between them. */
view lower_contiguous(lowering *l, view tokens, int of_wire);

/* A stage that writes copies of a uniform wire. */
stage *lower_add_fill(lowering *l, stage_kind kind, int uniform);

/* One token that is read for ever. */
view lower_view_of_constant(lowering *l, int uniform);

/* Adds the backlog of an elastic delay. */
view lower_through_delay(const lowering *l, view tokens, const operation *op);

/* Makes the stage of an operation, and returns the view of one of its results. */
view lower_start_stage(lowering *l, const operation *op, int of_wire, const sampling *sampled);

/* Whether a wire's one user is all that its stateless function is computed for. */
bool lower_is_private_result(const lowering *l, int of_wire);

/* The tokens of a wire that a sampling, which may be null, keeps. */
view lower_view_of(lowering *l, int of_wire, const sampling *sampled);

#endif

/* Decides how a stream graph runs as one loop nest.

   All that outlives the calls is written by the main phase, whose stages share one position. Any
   other stage joins the phase of its readers and lives in registers; or is cheap, and is recomputed
   wherever it is read; or runs in a phase of its own, a few rows ahead, into a ring of rows. */
#ifndef PASSES_STREAMS_PLAN_H
#define PASSES_STREAMS_PLAN_H

#include "passes/streams/graph.h"

/* What becomes of a connector's contents. Of several ways on, the last in this order counts. */
typedef enum {
  FUTURE_UNREAD,
  /* They are read only if the call that overwrites them faults, and the handler returns. That may
   */
  FUTURE_READ_IF_HANDLED,  /* only be one that is set already, */
  FUTURE_READ_AFTER_FAULT, /* or may be any. */
  FUTURE_READ,
} connector_future;

/* What only the surrounding program can tell. */
typedef struct {
  void *data;
  /* For the connector at `address`, after the graph's calls have run without a fault. */
  connector_future (*future_of)(void *data, const stream_graph *done, ir_expr *address);
  /* Whether the two pointers may lead into one object. */
  bool (*may_alias)(void *data, ir_expr *a, ir_expr *b);
} stream_oracle;

/* Offsets from a position, both ends included. */
typedef struct {
  int64_t lo[STREAM_MAX_RANK];
  int64_t hi[STREAM_MAX_RANK];
} offset_box;

/* A way in which a phase reads a flow. */
typedef struct {
  int phase;
  int port;          /* of the stage that is read */
  bool is_pointwise; /* at the phase's own position */
  bool is_near;      /* within `box` of it */
  offset_box box;
  int64_t copies;      /* how often the flow's code would appear in the phase's */
  int64_t work;        /* how often it would run for each of its elements */
  int path;            /* uses with one path read at the same positions */
  const char *through; /* the operator that made it other than near, or else other than pointwise */
} flow_use;

typedef enum {
  PLACE_NOWHERE,
  PLACE_IN_PHASE,
  PLACE_RECOMPUTED
} stage_place;

typedef struct {
  stage_place place;
  int phase;
  LIST(flow_use) uses;
  bool *is_stored;        /* for each port: a connector that outlives the calls */
  bool *is_buffered;      /* for each port: other phases read it */
  int64_t oldest_row;     /* that they read, from the main phase's row */
  const char *why_stored; /* if it is only for a fault's sake */
  bool is_checked;        /* a check of offsets computes it too */
} stage_plan;

/* Phases run from the last to the first, which is the main one. */
typedef struct {
  const stage *founder; /* the phase runs only where this is defined */
  offset_box range;     /* where it is needed, from the main phase's position */
} phase;

typedef struct {
  const char *name;
  const flow *memory; /* null for a constant or for a pointer's reach */
  ir_expr *base;
  address_span span;
  int stage;
  bool writes;
  bool is_pointwise;
  bool is_last;      /* a result that is written after the loops */
  bool is_collected; /* a collector writes it: after those results, or for blocks at any time */
  bool is_first;     /* read by a check of offsets, before the loops */
} memory_access;

typedef struct {
  int from;
  const flow *through;
} path_step;

typedef struct chain_plan {
  ir_context *ir;
  stream_graph *graph;
  const stream_oracle *oracle;
  bool favours_recomputing;
  stage_plan *stages;
  LIST(phase) phases; /* none if nothing outlives the calls */
  LIST(memory_access) accesses;
  LIST(path_step) paths;
  /* Before anything is written, a nest of its own reads the offsets of each scatter and gather. */
  LIST(struct chain_plan *) checks;
  const stage *checked; /* if this is the plan of such a nest */
  const char *obstacle;
} chain_plan;

/* Returns false, with the plan's `obstacle` set, if the graph cannot be one nest. Adds to the
   graph's requirements what must not overlap. If it `favours_recomputing`, the rings move from
   behind the cheapest stages to before them. */
bool plan_chain(chain_plan *plan, stream_graph *graph, const stream_oracle *oracle,
                bool favours_recomputing);

/* Whether the assigned cells of the port make up its whole element. */
bool stage_fills_element(const stage *s, int port);

/* ---- Between plan.c and hazards.c */

bool plan_refuse(chain_plan *plan, const char *obstacle);

/* Notes that the stage touches an array. */
void plan_add_read(chain_plan *plan, const stage *s, const flow *memory, bool is_pointwise);
void plan_add_write(chain_plan *plan, const stage *s, const stage_port *port);
void plan_add_constant(chain_plan *plan, const stage *s, const flow *f, const flow_edge *edge);
bool plan_check_hazards(chain_plan *plan);

#endif

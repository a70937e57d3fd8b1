/* The stream graph of consecutive calls. Its flows are streams: memory, a kernel's output, or an
   index map over other flows, which is all that an operator or a view is. Its stages are what
   computes or copies elements. Shapes are expressions, and what they must satisfy is collected. */
#ifndef PASSES_STREAMS_GRAPH_H
#define PASSES_STREAMS_GRAPH_H

#include "passes/streams/body.h"
#include "passes/streams/call.h"
#include "passes/support/table.h"

/* A call, with its values. Equal values are one expression. */
typedef struct {
  const stream_call *call;
  ir_expr **values;
  const kernel_body *body; /* of a kernel; see flag_slot */
  const char *obstacle;    /* why it has to run in its plain form, or null */
} stream_step;

typedef struct flow flow;
typedef struct stage stage;

typedef struct {
  stream_mode mode;
  ir_expr *constant; /* its address */
  bool one_item;
} flow_edge;

typedef enum {
  AXIS_WINDOWS,   /* item j of window i is `start + i * step + j`, then the edges apply */
  AXIS_TAKE_SKIP, /* `i / count * step + i % count` */
  AXIS_REPLICATE, /* `i / count` */
  AXIS_REPEAT,    /* `i % count` */
} axis_kind;

typedef struct {
  axis_kind kind;
  ir_expr *start;
  ir_expr *step;
  ir_expr *count;
  int64_t width;
  int64_t left;   /* of item 0, from the source element that the window belongs to */
  ir_expr *first; /* the source is defined from here, and up to `end` */
  ir_expr *end;
  flow_edge low;
  flow_edge high;
} flow_axis;

typedef enum {
  FLOW_MEMORY,
  FLOW_KERNEL,
  FLOW_AXES,
  FLOW_FLATTENED,
  FLOW_CAT,
  FLOW_INTERLEAVED,
  FLOW_SOA,      /* the source's first dimension is the first of the element */
  FLOW_GATHERED, /* the elements of `table` at the offsets in `source` */
} flow_kind;

typedef struct {
  ir_expr *start;
  ir_expr *end;
} address_span;

struct flow {
  flow_kind kind;
  const char *name;
  int rank;
  ir_expr *shape[STREAM_MAX_RANK];
  ir_expr *before[STREAM_MAX_RANK]; /* the margin */
  ir_expr *after[STREAM_MAX_RANK];
  flow_edge edges[STREAM_MAX_RANK]; /* for sclk_at */
  int item_rank;
  int64_t item_shape[STREAM_MAX_RANK];
  int64_t item_bytes;
  ir_type item_type;
  /* Element n in row-major order is also found at position 0, ..., 0, n. */
  bool is_linear;

  /* FLOW_MEMORY */
  ir_expr *address;
  ir_expr *stride[STREAM_MAX_RANK]; /* in bytes, the element's dimensions last */
  ir_expr *base;                    /* of the array that it is a view of; null for a connector */
  address_span whole;               /* that array's memory */
  bool is_deferred;                 /* an operator reads it, so its elements are fetched later */

  /* FLOW_KERNEL */
  stage *producer;
  int parameter;

  /* The maps */
  const char *maker; /* the operator */
  const flow *source;
  const flow *other;
  const flow *table;
  flow_axis *axes;
};

/* What a stage does with one operand. */
typedef struct {
  stream_role role;
  const flow *input;     /* for a parameter that is read with sclk_at, its windows */
  const flow *memory;    /* an array that it writes, or the result of a reduction */
  const flow *output;    /* a connector that it writes */
  bool per_row;          /* a reduction with a result for each row */
  bool is_spooled;       /* it is written in element order, from a spool */
  int64_t element_bytes; /* of a kernel's parameter that is spooled */
} stage_port;

/* A kernel call, or the copy of an operator's result: port 0 is written with port 1. */
struct stage {
  int number;
  const stream_step *step;
  int rank;
  ir_expr *shape[STREAM_MAX_RANK];
  ir_expr *before[STREAM_MAX_RANK];
  ir_expr *after[STREAM_MAX_RANK];
  int port_count;
  stage_port *ports;
  bool is_linear;
  const flow *transfer; /* of a scatter or gather: its base and offsets, as a FLOW_GATHERED */
};

typedef struct {
  ir_expr *holds;
  const char *cause;  /* of its failing */
  const char *remedy; /* set only where failing is the program's fault, rather than our limit */
  ir_location location;
} requirement;

/* A connector that the calls use, and what it holds after them. */
typedef struct {
  ir_expr *address;
  const char *name;
  const flow *contents;
  stage *writer; /* the last, or null */
  int port;
  bool is_pushed;

  const flow *stored; /* what it held before the calls, if they read that */
} connector;

typedef struct {
  ir_context *ir;
  const table *rank_hints; /* from a connector's address to a flow that it has held; may be null */
  LIST(stage *) stages;
  LIST(connector *) connectors;
  LIST(requirement) requirements; /* each may rely on those before it */
  table equals;                   /* from an extent to an earlier one that it must equal */
  const stream_step *step;        /* being added */
  const char *obstacle;
  const char *end; /* why no further call can be added, or null */
} stream_graph;

stream_graph graph_create(ir_context *ir, const table *rank_hints);

/* Returns false, with the graph's `obstacle` set, if the step cannot be part of fused code. */
bool graph_add(stream_graph *g, const stream_step *step);

/* The first requirement that is sure to fail through the program's fault, or null. */
const requirement *graph_certain_fault(const stream_graph *g);

/* The rank of a connector from before the calls is only a guess, which the entry tests. */
bool graph_guesses_a_rank(const stream_graph *g);

/* The one expression that stands for all extents that are required to equal this one. */
ir_expr *graph_extent(const stream_graph *g, ir_expr *extent);

int64_t flow_element_bytes(const flow *f);
ir_expr *flow_count(ir_context *ir, const flow *f);

/* Of a FLOW_MEMORY that is not empty. */
address_span flow_span(ir_context *ir, const flow *f);

/* ---- Between the files that build the graph. Each returns null after setting an obstacle. */

void *graph_refuse(stream_graph *g, const char *obstacle);

/* With a REMEDY, the program is at fault where `holds` is false. */
void graph_require(stream_graph *g, ir_expr *holds, const char *cause, const char *remedy);

/* Requires one shape of the two flows, from dimension `first` on. */
bool graph_require_shapes(stream_graph *g, const flow *a, const flow *b, int first);

ir_expr *graph_number(const stream_graph *g, stream_value value);
flow_edge graph_edge(stream_graph *g, const stream_edge *edge);
connector *graph_connector(stream_graph *g, const stream_operand *operand);
flow *flow_copy(ir_context *ir, const flow *f);

/* The rank of the operand, where that is plain before the call is added; or 0. */
int graph_known_rank(stream_graph *g, const stream_operand *operand);

stage *graph_new_stage(stream_graph *g, int port_count);

/* Makes the stage run only where `f` is defined. */
void stage_confine(ir_context *ir, stage *s, const flow *f);

/* The defined part of an operator's operand `i`. For `rank`, see graph_operand. */
const flow *graph_source(stream_graph *g, int i, int rank);

/* Has the stage write `result` to the operator's destination. */
bool graph_add_destination(stream_graph *g, stage *s, flow *result);

/* Adds a stage that does only that. */
stage *graph_add_copy(stream_graph *g, const flow *result);

/* transfers.c: adds a scatter or a gather. */
bool graph_add_transfer(stream_graph *g);

/* A flow with the shape and element of `model`, no margin and no edges. */
flow *flow_like(ir_context *ir, flow_kind kind, const flow *model);

/* views.c: the stream that an operand names. `rank` is what is expected of a connector whose
   producer is not in the graph, or 0. */
const flow *graph_operand(stream_graph *g, const stream_operand *operand, int rank);
const flow *graph_trim(stream_graph *g, const flow *f);

/* A FLOW_AXES over `source` that maps each index to itself. */
flow *flow_mapped(ir_context *ir, const flow *source, const char *maker);

/* Gives the last dimensions of a FLOW_MEMORY the strides of a dense array. */
void flow_make_dense(ir_context *ir, flow *f);

/* maps.c: the result of the operator that is being added. */
const flow *graph_operator(stream_graph *g, const flow *source, const flow *other);

/* maps.c: the windows that sclk_at reads from `source`. */
const flow *graph_windows(stream_graph *g, const flow *source, const stream_parameter *parameter);

#endif

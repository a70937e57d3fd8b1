/* A call of a kernel or an operator, as the front end found it. The numbers and addresses that it
   takes at run time are its values, and are referred to by position. The enumerations have the
   numbering of <streamclk.h>. */
#ifndef PASSES_STREAMS_CALL_H
#define PASSES_STREAMS_CALL_H

#include "passes/ir/ir.h"

enum {
  STREAM_MAX_RANK = 12 /* an element's own dimensions included */
};

typedef int stream_value;

/* Operands */

typedef enum {
  STREAM_HALO,
  STREAM_PERIODIC,
  STREAM_EDGE,
  STREAM_MIRROR,
  STREAM_CONSTANT,
} stream_mode;

typedef struct {
  stream_mode mode;
  stream_value constant; /* its address, for STREAM_CONSTANT */
  bool one_item;         /* the constant is one item, for every item of the element */
} stream_edge;

typedef enum {
  STREAM_STRIDE, /* `numbers[0]` items lie between neighbours in `dimension` */
  STREAM_SLICE,  /* `numbers` are lo, hi and step in `dimension` */
  STREAM_SOA,    /* dimension 0 moves to be `dimension`; for a connector, -1 is its last */
  STREAM_BOUND,  /* `edge` lies past both ends of `dimension`, or of all if that is -1 */
} stream_view_kind;

typedef struct {
  stream_view_kind kind;
  int dimension;
  stream_value numbers[3];
  stream_edge edge;
} stream_view;

/* A dense array or a connector, seen through views. For a plain parameter only `base` is set, and
   is its value. */
typedef struct {
  const char *name;
  stream_value base; /* the address of the array or of the connector */
  bool is_connector;
  int connector_rank; /* what the call requires of a connector; 0 if it takes any */
  int64_t item_bytes;
  ir_type item_type; /* IR_OPAQUE for all but integers, floats, doubles and pointers */
  void *host_type;   /* the plugin's own name for it */
  int extent_count;  /* all of an array's dimensions, or those of a connector's element */
  stream_value extents[STREAM_MAX_RANK];
  LIST(stream_view) views;
  int item_rank; /* how many of the last dimensions are the element's, after the views */
  int64_t item_shape[STREAM_MAX_RANK]; /* what the call requires of them; -1 if it takes any */
} stream_operand;

/* Kernels */

typedef enum {
  STREAM_PLAIN,
  STREAM_IN,
  STREAM_OUT,
  STREAM_INOUT,
  STREAM_MOUT,
  STREAM_REDUCE,
  STREAM_ACCUMULATE,
} stream_role;

typedef enum {
  STREAM_FOLD_NONE,
  STREAM_FOLD_ADD,
  STREAM_FOLD_MUL,
  STREAM_FOLD_MIN,
  STREAM_FOLD_MAX,
  STREAM_FOLD_AND,
  STREAM_FOLD_OR,
  STREAM_FOLD_XOR,
  STREAM_FOLD_FUNCTION,
} stream_fold;

typedef struct {
  const char *name;
  stream_role role;
  stream_fold fold;
  /* The box round an element and the neighbours that sclk_at reads, both ends included. */
  int neighbour_rank;
  int64_t window_lo[STREAM_MAX_RANK];
  int64_t window_hi[STREAM_MAX_RANK];
  /* The most that one element pushes, or 0 if there is no such bound. */
  int pushes;
  /* A plain parameter that is or holds a pointer, and whether the user has promised that nothing
     writes what is read through it. */
  bool has_pointer;
  bool is_restrict;
  void *host_fold_in_order; /* the address of its `sclk_fold_in_order`, or null */
} stream_parameter;

typedef struct {
  const char *name;
  int parameter_count;
  stream_parameter *parameters;
  int least_rank; /* that its sclk_index calls need */
  bool needs_position;
} stream_kernel;

/* Calls */

typedef enum {
  STREAM_COPY,
  STREAM_DOMAIN,
  STREAM_GROUP,
  STREAM_STENCIL,
  STREAM_GROUP_EXT,
  STREAM_STENCIL_EXT,
  STREAM_TAKE_SKIP,
  STREAM_REPLICATE,
  STREAM_REPEAT,
  STREAM_FLATTEN,
  STREAM_CAT,
  STREAM_INTERLEAVE,
  STREAM_SCATTER,
  STREAM_GATHER,
  STREAM_KERNEL,
} stream_call_kind;

/* How a call stands to the other processes. */
typedef enum {
  STREAM_PRIVATE,
  STREAM_REPLICATED,  /* collective, but only a result or what a pointer reaches is shared */
  STREAM_DISTRIBUTED, /* a stream is shared, or is a connector that may be distributed */
} stream_sharing;

/* An operator's arguments for one dimension. */
typedef struct {
  int number_count;
  stream_value numbers[2];
  stream_edge low;
  stream_edge high;
} stream_axis;

typedef struct {
  stream_call_kind kind;
  const char *name;
  ir_location location;
  const stream_kernel *kernel;
  /* One for each parameter of a kernel; an operator's streams, in the order of its arguments. */
  LIST(stream_operand) operands;
  LIST(stream_axis) axes;
  int value_count;
  stream_sharing sharing;
  stream_fold fold; /* what a scatter or gather does to its base; none assigns or fetches */
  stream_value single_value; /* of a scatter that has two operands */
  void *host_site;           /* the address of its `sclk_site`, */
  void *host_description;    /* and of its kernel's `sclk_kernel_info` */
} stream_call;

/* What the call does with an operand. Scatter's base is STREAM_INOUT. */
stream_role stream_operand_role(const stream_call *call, int operand);

/* How many of a connector's dimensions sclk_soa gives to the element. */
int stream_operand_soa_count(const stream_operand *operand);

bool stream_role_reads(stream_role role);
bool stream_role_writes(stream_role role);
bool stream_role_reduces(stream_role role);

/* An element function has a slot for each parameter, then the position, then these flags. */
int flag_slot(int parameter_count, int parameter);

/* Of a fold that is not by a function. */
ir_op fold_operation(stream_fold fold);

/* Whether the operator turns each element into a group or a window of them. */
bool stream_makes_windows(stream_call_kind kind);

#endif

/* Calling a library's kernels, graphs and nodes by name. This header needs no plugin, and serves
   C++ too. A name that ends in _ is not for programs.

   Libraries hold these descriptions, so their layout never changes: a new one gets a new version,
   and with it a new symbol. */

#ifndef STREAMCLK_BYNAME_H
#define STREAMCLK_BYNAME_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Types */

enum {
  SCLK_TYPE_BYTES, /* anything else, such as a union: only its size is known */
  SCLK_TYPE_BOOL,
  SCLK_TYPE_SIGNED,
  SCLK_TYPE_UNSIGNED,
  SCLK_TYPE_REAL,
  SCLK_TYPE_COMPLEX,
  SCLK_TYPE_POINTER,
  SCLK_TYPE_STRUCT
};

/* The type of an item, which is never an array. */
typedef struct sclk_type {
  const char *name;   /* such as "float32", or "{id:int16,pad2,at:float32[3]}" */
  const char *c_name; /* such as "float", or "struct body" */
  int kind;
  size_t size;
  size_t alignment;
  size_t member_count;
  const struct sclk_member *members;
} sclk_type;

typedef struct sclk_member {
  const char *name;
  size_t offset;
  const sclk_type *type;
  int rank; /* 0 unless it is an array */
  const size_t *shape;
} sclk_member;

/* ---- Descriptions */

enum {
  SCLK_INFO_VERSION = 1
};

enum {
  SCLK_IS_KERNEL,
  SCLK_IS_GRAPH,
  SCLK_IS_NODE
};

enum {
  SCLK_PARAMETER_VALUE,
  SCLK_PARAMETER_STREAM,
  SCLK_PARAMETER_OUT,
  SCLK_PARAMETER_INOUT,
  SCLK_PARAMETER_MOUT,
  SCLK_PARAMETER_REDUCE,
  SCLK_PARAMETER_ACCUMULATE,
  SCLK_PARAMETER_POINTER
};

enum {
  SCLK_READ_ONLY = 1,  /* a pointer to const */
  SCLK_ENDLESS = 2,    /* a node's output that finite inputs do not end */
  SCLK_DATA_CLOCK = 4, /* a node's port whose clock counts the ticks of a data-dependent one */
  SCLK_BY_VALUE_ = 8   /* the entry takes the value itself, and not its address */
};

typedef struct sclk_parameter_info {
  const char *name;
  int role;
  int flags;
  const sclk_type *type; /* for a pointer, of what it points to; null if that has no size */
  /* An element's own dimensions. For a pointer, those that it was declared with; 0 is unknown. */
  int rank;
  const size_t *shape;
  const int *bounds; /* of a pointer: for each of those, the parameter that it is, or -1 */
  /* An input that is read with sclk_at: NEIGHBOUR_COUNT offsets of NEIGHBOUR_RANK numbers. */
  int neighbour_rank;
  size_t neighbour_count;
  const ptrdiff_t *neighbours;
  /* A reduction: its operator or function, and for an operator the item that no elements give. */
  const char *operation;
  const void *identity;
  /* A node's port: its clock, which in the long run has TOKENS in every INSTANTS. */
  const char *clock;
  __UINT64_TYPE__ tokens;
  __UINT64_TYPE__ instants;
} sclk_parameter_info;

/* What a library exports as NAME.sclk1_info. */
typedef struct sclk_info {
  int version; /* 0 if it was made up for a library that has no such symbol */
  int kind;
  const char *name;
  const char *file;
  int line;
  int parameter_count;
  const sclk_parameter_info *parameters;
  size_t state_size; /* of a node */
  const void *code_; /* an sclk_kernel_info or an sclk_node_info */
  /* Takes an sclk_site, the extents or null, and the parameters, with an sclk_array for a stream.
     DENSE_RANK_ extents say that all streams are dense, of that shape, and have no edges. */
  void (*entry_)(void);
  int dense_rank_;
  __UINT64_TYPE__ types_; /* a hash of the parameters' types, for checking prototypes */
} sclk_info;

/* Finds NAME in LIBRARY, a handle from dlopen. The result lasts until the library is closed, and is
   null if there is none. */
const sclk_info *sclk_lookup(void *library, const char *name);

/* Returns how many names LIBRARY itself offers, and puts the first ROOM of them in INFOS. */
size_t sclk_list(void *library, const sclk_info **infos, size_t room);

/* ---- Calls */

enum {
  /* As an output's rank: the call fills in the descriptor, with data for sclk_global_free. */
  SCLK_NEW = -1
};

/* An array; at rank 0, one value. An element's own dimensions come last. */
typedef struct sclk_argument {
  void *data;
  const char *type; /* the name of its items' type */
  int rank;
  size_t shape[SCLK_MAX_RANK];
  const ptrdiff_t *strides; /* in bytes; null for row-major order with no gaps */
  int edge;                 /* as sclk_bounded's mode, for every dimension */
  const void *edge_value;   /* for SCLK_CONSTANT: one item */
  int is_last;              /* of a piece: an input ends with it, or an output takes no more */
} sclk_argument;

#define SCLK_CHECKED_ __attribute__((__warn_unused_result__))

/* Each of these returns a fault's code, negated, in place of aborting. */

/* Runs on whole streams, with one of ARGUMENTS for each parameter. Returns 0. */
SCLK_CHECKED_ int sclk_invoke(const sclk_info *info, sclk_argument *arguments);

/* Gives STATE, which is `state_size` bytes from sclk_global_alloc, its first contents. Returns 0.
 */
SCLK_CHECKED_ int sclk_invoke_reset(const sclk_info *node, void *state);

/* Runs a node on a piece of each stream, advances their `data` and lowers their `shape[0]`. Returns
   SCLK_NEED_INPUT, SCLK_NEED_ROOM, or SCLK_DONE once each input has ended or is needed no more. */
SCLK_CHECKED_ int sclk_invoke_piece(const sclk_info *node, void *state, sclk_argument *arguments);

/* Why this thread's last failed lookup or call failed. */
const char *sclk_last_fault(void);

/* Compiled code calls this. DEFINITION is null if it exports no description. */
void sclk_check_prototype_(const sclk_info *definition, __UINT64_TYPE__ types, const char *file,
                           int line);

#ifdef __cplusplus
}
#endif

#endif

/* What compiled code and the runtime library agree on. Programs include <streamclk.h> instead.

   Users' libraries hold these structures and call these functions, so a layout or a meaning never
   changes: a new one gets a new name, and a new kernel description a new version. */

#ifndef STREAMCLK_ABI_H
#define STREAMCLK_ABI_H

#include <streamclk/base.h>

/* ---- Faults */

typedef struct sclk_site {
  const char *file;
  int line;
} sclk_site;

/* A site with this line is the start of an sclk_trap, which keeps its first fault from the handler.
 */
enum {
  SCLK_TRAP_LINE_ = -1
};

typedef struct sclk_trap {
  sclk_site site;
  int code;
  char message[512];
} sclk_trap;

/* Hands a fault to the handler, and returns if that does. */
void sclk_fault_(const sclk_site *site, int code, const char *format, ...)
    __attribute__((__format__(__printf__, 3, 4)));

/* Whether the program has set a handler of its own, which may return. */
_Bool sclk_has_handler_(void);

/* ---- Buffers, aligned to 64 bytes. A failure gives null, and leaves a buffer as it was. */

void *sclk_buffer_alloc_(size_t bytes);
void *sclk_buffer_zeroed_(size_t bytes);
void *sclk_buffer_resize_(void *buffer, size_t bytes);
void sclk_buffer_free_(void *buffer);

/* Returns zeroed memory for a memstream with RANK extents, each a ptrdiff_t, or else aborts. */
void *sclk_memstream_alloc_(const sclk_site *site, size_t element_size, int rank, ...)
    __attribute__((__malloc__, __returns_nonnull__));

/* Whether a memstream that holds CAPACITY elements can take RANK extents; if not, it is a fault. */
_Bool sclk_memstream_fits_(const sclk_site *site, size_t capacity, int rank, ...);

/* ---- Arrays */

/* The contents of a connector. A connector is a pointer to one, null while it is empty. */
typedef struct sclk_store sclk_store;

/* What lies past one edge of a dimension. */
typedef struct sclk_edge {
  int mode;
  _Bool one_item;    /* VALUE is one item, for every item of the element */
  const void *value; /* for SCLK_CONSTANT */
} sclk_edge;

/* A stream in memory. It has RANK dimensions of elements, and an element ITEM_RANK of items. */
typedef struct sclk_array {
  void *data;
  size_t item_size;
  int rank;
  int item_rank;
  size_t shape[SCLK_MAX_RANK];
  ptrdiff_t stride[SCLK_MAX_RANK]; /* in bytes */
  size_t before[SCLK_MAX_RANK];    /* the margin: elements at each end that are not defined */
  size_t after[SCLK_MAX_RANK];
  sclk_edge edge[SCLK_MAX_RANK];
  void **connector;        /* the connector that this describes, if it is one */
  const char *whole_start; /* the memory that a slice was cut from */
  const char *whole_end;
  int fault_code; /* the first thing that went wrong in describing it, or 0 */
  char fault[120];
} sclk_array;

/* Each of these builds or changes a description. Extents and the like are passed as ptrdiff_t. A
   fault is kept in the description, for the call that uses it to report. */
#if __has_attribute(__access__)
__attribute__((__access__(__none__, 2))) /* DATA may be an output that holds nothing yet. */
#endif
void sclk_array_dense_(sclk_array *a, const void *data, size_t item_size, int rank, ...);
void sclk_array_connector_(sclk_array *a, void *connector, size_t item_size, int item_rank, ...);
void sclk_array_stride_(sclk_array *a, int dimension, ptrdiff_t items);
void sclk_array_slice_(sclk_array *a, int dimension, ptrdiff_t lo, ptrdiff_t hi, ptrdiff_t step);
/* Moves dimension 0 to be the last of the first RANK. A RANK of 0 or less is added to A's own. */
void sclk_array_soa_(sclk_array *a, int rank);
/* A DIMENSION of -1 stands for all. */
void sclk_array_bound_(sclk_array *a, int dimension, int mode, const void *value, _Bool one_item);
/* Requires a connector to have RANK. */
void sclk_array_rank_(sclk_array *a, int rank);
/* Makes the last ITEM_RANK dimensions the element's, and requires the extents that are not -1. */
void sclk_array_element_(sclk_array *a, int item_rank, ...);
/* Drops the margin. */
void sclk_array_trim_(sclk_array *a);

/* Reports the fault that A holds and returns false, or returns true. */
_Bool sclk_array_check_(const sclk_site *site, const sclk_array *a);

/* The extent of a dimension of the defined part, counted from the innermost if FROM_INNERMOST. */
size_t sclk_array_dim_(const sclk_site *site, sclk_array *a, ptrdiff_t dimension,
                       _Bool from_innermost);

/* The number of elements in the defined part. */
size_t sclk_array_size_(const sclk_site *site, sclk_array *a);

/* These ignore the margin. Dense means row-major order with no gaps. */
size_t sclk_array_count_(const sclk_array *a);
_Bool sclk_array_is_dense_(const sclk_array *a);
_Bool sclk_arrays_overlap_(const sclk_array *a, const sclk_array *b);
void sclk_array_read_(const sclk_array *a, void *dense);
void sclk_array_write_(const sclk_array *a, const void *dense);

/* ---- Connectors. A geometry is RANK extents, then RANK margins before and RANK margins after. */

/* Returns a new dense store, or null if it is too large. */
sclk_store *sclk_store_create_(size_t element_size, int rank, const ptrdiff_t *geometry,
                               _Bool zeroed);
void *sclk_store_data_(const sclk_store *store);
void sclk_store_free_(void *store);

/* Returns the connector's elements and fills in GEOMETRY; null if it has not RANK, or no store. */
void *sclk_connector_open_(void *connector, int rank, ptrdiff_t *geometry);

/* Frees what the connector holds, and gives it STORE. */
void sclk_connector_replace_(void *connector, sclk_store *store);

/* Gives the connector that OUTPUT describes the COUNT elements in the buffer DATA, at rank 1. */
void sclk_connector_adopt_(const sclk_site *site, sclk_array *output, void *data, size_t count);

/* ---- Kernels */

enum {
  SCLK_KERNEL_VERSION_ = 1
};

enum {
  SCLK_ROLE_PLAIN_,
  SCLK_ROLE_IN_,
  SCLK_ROLE_OUT_,
  SCLK_ROLE_INOUT_,
  SCLK_ROLE_MOUT_,
  SCLK_ROLE_REDUCE_,
  SCLK_ROLE_ACCUMULATE_
};

/* Sets `totals[i] = totals[i] op values[i]` for COUNT elements. */
typedef void sclk_fold(size_t count, void *totals, const void *values);

typedef struct sclk_parameter {
  const char *name;
  int role;
  /* Of an item: 'i' signed, 'u' unsigned, 'b' _Bool, 'f' real, 'c' complex, 'p' a pointer, and 'v'
     anything else. */
  char kind;
  size_t item_size;
  int item_rank;
  const ptrdiff_t *item_shape;
  /* An input that is read with sclk_at: NEIGHBOUR_COUNT offsets of NEIGHBOUR_RANK numbers. */
  int neighbour_rank;
  size_t neighbour_count;
  const ptrdiff_t *neighbours;
  /* The most that one element pushes, or 0 if there is no such bound. */
  size_t pushes;
  /* A reduction. One by a function has no identity, and no value for an empty stream. */
  sclk_fold *fold;
  const void *identity;
  const void *empty;
} sclk_parameter;

typedef struct sclk_kernel_info {
  int version;
  const char *name;
  int parameter_count;
  const sclk_parameter *parameters;
  int least_rank; /* that its sclk_index calls need */
  _Bool needs_position;
  /* Runs COUNT neighbouring elements of one row. For parameter i, SLOTS[i] points to:
       plain: the value;  read with sclk_at: COUNT windows, each the dense box round the element and
       its neighbours;  bounded pushes: COUNT times `pushes` elements;  other pushes: one sclk_sink;
       anything else: COUNT dense elements, which for a reduction are the contributions.
     Bounded pushes and reductions by a function also set one flag byte for each of those elements,
     at SLOTS[parameter_count + i], to say whether it was made.
     POSITION holds the first element's random key and then its indices, and is advanced. */
  void (*batch)(size_t count, void *const *slots, __UINT64_TYPE__ *position, int rank);
} sclk_kernel_info;

/* Calls a kernel on whole streams. An argument points to a plain value, or to an sclk_array. */
void sclk_call_(const sclk_site *site, const sclk_kernel_info *kernel, void *const *arguments);

/* GOMP_parallel, which the library itself does not link to. */
typedef void sclk_team_(void (*work)(void *), void *data, unsigned threads, unsigned flags);

/* The same call, on the threads of TEAM if it turns out to be long. */
void sclk_call_on_threads_(const sclk_site *site, const sclk_kernel_info *kernel,
                           void *const *arguments, sclk_team_ *team);

typedef struct sclk_sink sclk_sink;

/* Adds an element to what a kernel has pushed. */
void sclk_append_(sclk_sink *sink, const void *element);

/* ---- Collectors take the pushes or the contributions of one parameter from fused code. */

typedef struct sclk_collector sclk_collector;

/* Folds those of COUNT values whose flag is set into *TOTAL, one after another. */
typedef void sclk_fold_in_order(size_t count, void *total, const void *values,
                                const unsigned char *flags);

/* Makes one in the BYTES of ROOM, for a call on a GEOMETRY of RANK; null if memory is short. RESULT
   is the connector that is pushed to, or else an array whose LAYOUT is its rank, its extents, and
   the strides of those and of its element's. If it IS_APART from all that the calls use, it may be
   written from now on. FOLD_IN_ORDER may be null. */
sclk_collector *sclk_collector_open_(void *room, size_t bytes, const sclk_kernel_info *kernel,
                                     int parameter, int rank, const ptrdiff_t *geometry,
                                     void *result, const ptrdiff_t *layout,
                                     sclk_fold_in_order *fold_in_order, _Bool is_apart);

/* Takes the next COUNT elements as a batch leaves them. A reduction's must lie in one row. */
void sclk_collect_(sclk_collector *collector, size_t count, const void *values,
                   const unsigned char *flags);

/* Reports the collector's fault and returns false, or returns true. */
_Bool sclk_collector_check_(const sclk_site *site, const sclk_collector *collector);

/* Writes the result if it DELIVERS, and frees the rest. COLLECTOR may be null. */
void sclk_collector_close_(const sclk_site *site, sclk_collector *collector, _Bool delivers);

/* ---- Operators */

enum {
  SCLK_OP_COPY_,
  SCLK_OP_DOMAIN_,
  SCLK_OP_GROUP_,
  SCLK_OP_STENCIL_,
  SCLK_OP_GROUP_EXT_,
  SCLK_OP_STENCIL_EXT_,
  SCLK_OP_TAKE_SKIP_,
  SCLK_OP_REPLICATE_,
  SCLK_OP_REPEAT_,
  SCLK_OP_FLATTEN_,
  SCLK_OP_CAT_,
  SCLK_OP_INTERLEAVE_
};

/* An operator's arguments for one dimension: its one or two numbers, and its edges. */
typedef struct sclk_axis {
  ptrdiff_t first;
  ptrdiff_t second;
  sclk_edge low;
  sclk_edge high;
} sclk_axis;

/* OTHER is the second source of those that have two. */
void sclk_operator_(const sclk_site *site, int op, sclk_array *destination, sclk_array *source,
                    sclk_array *other, const sclk_axis *axes);

/* If VALUES is null, the item at VALUE serves for all. FOLD is for items; null assigns. */
void sclk_scatter_(const sclk_site *site, sclk_array *base, sclk_array *offsets,
                   _Bool offsets_signed, sclk_array *values, const void *value, sclk_fold *fold);

/* If FOLD is not null, it folds STEP into each item of an element that has been fetched. */
void sclk_gather_(const sclk_site *site, sclk_array *destination, sclk_array *base,
                  sclk_array *offsets, _Bool offsets_signed, sclk_fold *fold, const void *step);

#endif

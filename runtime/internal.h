/* What the runtime's files for streams share. None of it is visible outside the library. */

#ifndef STREAMCLK_RUNTIME_INTERNAL_H
#define STREAMCLK_RUNTIME_INTERNAL_H

#include <streamclk.h>

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum {
  BUFFER_ALIGNMENT = 64
};

static inline size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t greatest(size_t a, size_t b) {
  return a > b ? a : b;
}

/* ---- Buffers that the library for shared streams makes */

typedef struct foreign_buffer foreign_buffer;
struct foreign_buffer {
  void (*release)(foreign_buffer *self);
  /* Null if this process holds all of the buffer. Otherwise it fetches the rest. */
  void (*complete)(foreign_buffer *self, const sclk_site *site);
};

/* What lies just before such a buffer. Before any other, the last byte is not 0. */
typedef struct {
  foreign_buffer *owner;
  size_t zero;
} foreign_mark;

/* Null for an ordinary buffer. */
static inline foreign_buffer *foreign_owner(const void *buffer) {
  return ((const char *)buffer)[-1] ? NULL : ((const foreign_mark *)buffer)[-1].owner;
}

/* Returns false if the program has set no handler. */
bool sclk_tell_handler(const sclk_error *error);

/* ---- Shapes */

/* Sets *BYTES to SIZE times the extents. Returns false if that, or the same product without its
   zeros, is more than an object can have. */
bool sclk_shape_bytes(size_t size, int rank, const size_t *shape, size_t *bytes);

/* The same for a memstream's extents, which were given as ptrdiff_t. Returns false after a fault.
 */
bool sclk_check_extents(const sclk_site *site, size_t size, int rank, const size_t *shape,
                        size_t *bytes);

bool sclk_same_shape(int rank, const size_t *shape, int other_rank, const size_t *other);

/* Steps INDEX to the next position in [LO, HI) in row-major order; false after the last. A null LO
   is all zeros. */
bool sclk_next_index(int rank, size_t *index, const size_t *lo, const size_t *hi);

/* Returns what INDEX reads under MODE, in a dimension of EXTENT elements (at least one); -1 if it
   reads a constant. */
ptrdiff_t sclk_resolve_index(ptrdiff_t index, ptrdiff_t extent, int mode);

typedef struct {
  char text[SCLK_MAX_RANK * 22 + 16];
} shape_text;

/* Such as "[4][5]". */
shape_text sclk_shape_text(int rank, const size_t *shape);

/* ---- Arrays */

size_t sclk_element_size(const sclk_array *a);
char *sclk_element_at(const sclk_array *a, const size_t *index);

/* Gives A the strides of a dense array of its shape. */
void sclk_make_dense(sclk_array *a);

/* The least and one past the greatest address of A. Equal if it is empty. */
void sclk_span(const sclk_array *a, const char **start, const char **end);

/* Whether POINTER is in or just past A, or the array that A was cut from. */
bool sclk_points_into(const void *pointer, const sclk_array *a);

/* Copy COUNT elements that are laid out as those of A are, and lie STEP bytes apart, to or from
   dense ones that lie DENSE_STEP bytes apart. */
void sclk_read_elements(const sclk_array *a, const char *first, ptrdiff_t step, size_t count,
                        char *dense, size_t dense_step);
void sclk_write_elements(const sclk_array *a, char *first, ptrdiff_t step, size_t count,
                         const char *dense, size_t dense_step);

/* Copies RANK dimensions of items. The two blocks must not overlap. */
void sclk_copy_block(int rank, const size_t *shape, size_t item_size, char *to,
                     const ptrdiff_t *to_stride, const char *from, const ptrdiff_t *from_stride);

void sclk_fill_elements(char *elements, size_t count, size_t size, const void *value);

/* Fills the dense ELEMENT, of an array like A, with the constant of EDGE. */
void sclk_edge_value(const sclk_array *a, const sclk_edge *edge, char *element);

struct sclk_store {
  void *data;
  int rank;
  ptrdiff_t geometry[];
};

/* Returns a store that owns the buffer DATA; or, having freed that, null. */
sclk_store *sclk_store_holding(void *data, int rank, const ptrdiff_t *geometry);

/* As sclk_connector_open_, whoever holds the elements. */
void *sclk_store_open(const sclk_store *store, int rank, ptrdiff_t *geometry);

/* The owner of a store of which other processes hold parts; or null. */
static inline foreign_buffer *distributed_owner(const sclk_store *store) {
  foreign_buffer *owner = store ? foreign_owner(store->data) : NULL;
  return owner && owner->complete ? owner : NULL;
}

/* ---- Outputs

   A call writes to a target, which it commits when it has read all its inputs. */

typedef struct {
  const sclk_array *given;
  sclk_array array;  /* where to write */
  sclk_store *store; /* a connector's next contents */
  void *shadow;      /* a copy that stands for an array that the call also reads */
} target;

/* Each returns false after a fault, and then needs no release. */
bool sclk_target_connector(const sclk_site *site, target *t, const sclk_array *connector, int rank,
                           const size_t *shape, const size_t *before, const size_t *after);
bool sclk_target_array(const sclk_site *site, target *t, const sclk_array *array, bool shadowed);

/* As sclk_target_connector, with another way to make a zeroed store unless `make` is null. */
typedef struct {
  sclk_store *(*make)(void *context, size_t element_size, int rank, const ptrdiff_t *geometry);
  void *context;
} store_maker;

bool sclk_target_store(const sclk_site *site, target *t, const sclk_array *connector, int rank,
                       const size_t *shape, const size_t *before, const size_t *after,
                       store_maker maker);

void sclk_target_commit(target *t);
void sclk_target_release(target *t);

/* Makes A describe a dense copy of itself, which the caller frees. Returns null after a fault. */
void *sclk_snapshot(const sclk_site *site, sclk_array *a);

#pragma GCC visibility pop

#endif

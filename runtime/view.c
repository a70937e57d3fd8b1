/* Builds the descriptions of arrays, connectors and views of them. */

#include "runtime/internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 4))) static void fail(sclk_array *a, int code, const char *format,
                                                       ...) {
  if (a->fault_code)
    return;
  a->fault_code = code;
  va_list values;
  va_start(values, format);
  vsnprintf(a->fault, sizeof a->fault, format, values);
  va_end(values);
}

static bool is_sound(const sclk_site *site, const sclk_array *a) {
  if (a->fault_code)
    sclk_fault_(site, a->fault_code, "%s", a->fault);
  return !a->fault_code;
}

/* Code that knows nothing of shared streams may be handed a distributed connector. */
bool sclk_array_check_(const sclk_site *site, const sclk_array *a) {
  foreign_buffer *owner = a->connector && a->data ? distributed_owner(*a->connector) : NULL;
  if (owner)
    owner->complete(owner, site);
  return is_sound(site, a);
}

static void lay_out(sclk_array *a) {
  size_t bytes;
  int dimensions = a->rank + a->item_rank;
  if (sclk_shape_bytes(a->item_size, dimensions, a->shape, &bytes))
    sclk_make_dense(a);
  else
    fail(a, SCLK_ERROR_OVERFLOW, "the size of an array of shape %s overflows",
         sclk_shape_text(dimensions, a->shape).text);
}

void sclk_array_dense_(sclk_array *a, const void *data, size_t item_size, int rank, ...) {
  *a = (sclk_array){.data = (void *)data, .item_size = item_size, .rank = rank};
  va_list extents;
  va_start(extents, rank);
  for (int d = 0; d < rank; d++) {
    ptrdiff_t extent = va_arg(extents, ptrdiff_t);
    if (extent < 0)
      fail(a, SCLK_ERROR_RANGE, "the extent %td is negative or too large", extent);
    a->shape[d] = (size_t)extent;
  }
  va_end(extents);
  lay_out(a);
  if (!data && !a->fault_code && sclk_array_count_(a) > 0)
    fail(a, SCLK_ERROR_RANGE, "an array of shape %s is a null pointer",
         sclk_shape_text(rank, a->shape).text);
}

/* Gives A a new number of dimensions before those of its element. */
static void set_rank(sclk_array *a, int rank) {
  if (rank + a->item_rank > SCLK_MAX_RANK) {
    fail(a, SCLK_ERROR_SHAPE, "a stream has more than %d dimensions", SCLK_MAX_RANK);
    return;
  }
  memmove(a->shape + rank, a->shape + a->rank, (size_t)a->item_rank * sizeof *a->shape);
  memset(a->shape, 0, (size_t)rank * sizeof *a->shape);
  a->rank = rank;
}

void sclk_array_connector_(sclk_array *a, void *connector, size_t item_size, int item_rank, ...) {
  *a = (sclk_array){.item_size = item_size, .item_rank = item_rank, .connector = connector};
  va_list extents;
  va_start(extents, item_rank);
  for (int d = 0; d < item_rank; d++)
    a->shape[d] = (size_t)va_arg(extents, ptrdiff_t);
  va_end(extents);

  const sclk_store *store = *a->connector;
  set_rank(a, store ? store->rank : 1);
  if (store) {
    a->data = store->data;
    for (int d = 0; d < a->rank; d++) {
      a->shape[d] = (size_t)store->geometry[d];
      a->before[d] = (size_t)store->geometry[a->rank + d];
      a->after[d] = (size_t)store->geometry[2 * a->rank + d];
    }
  }
  lay_out(a);
}

void sclk_array_rank_(sclk_array *a, int rank) {
  if (a->rank == rank)
    return;
  if (a->connector && !*a->connector) {
    set_rank(a, rank); /* What was never written is empty at any rank. */
    lay_out(a);
  } else {
    fail(a, SCLK_ERROR_SHAPE, "a connector of shape %s is used as if it had rank %d",
         sclk_shape_text(a->rank, a->shape).text, rank);
  }
}

void sclk_array_stride_(sclk_array *a, int dimension, ptrdiff_t items) {
  ptrdiff_t reach;
  if (__builtin_mul_overflow(items, a->item_size, &a->stride[dimension]) ||
      __builtin_mul_overflow(a->stride[dimension], a->shape[dimension] - (a->shape[dimension] > 0),
                             &reach) ||
      reach > PTRDIFF_MAX / SCLK_MAX_RANK || reach < PTRDIFF_MIN / SCLK_MAX_RANK)
    fail(a, SCLK_ERROR_OVERFLOW, "the stride %td overflows an address", items);
}

static void skip_elements(sclk_array *a, int dimension, size_t count) {
  if (a->data)
    a->data = (char *)a->data + (ptrdiff_t)count * a->stride[dimension];
}

void sclk_array_trim_(sclk_array *a) {
  for (int d = 0; d < a->rank && !a->fault_code; d++) {
    size_t margin = least(a->before[d] + a->after[d], a->shape[d]);
    a->shape[d] -= margin;
    if (a->shape[d] > 0)
      skip_elements(a, d, a->before[d]);
    a->before[d] = a->after[d] = 0;
  }
}

void sclk_array_slice_(sclk_array *a, int dimension, ptrdiff_t lo, ptrdiff_t hi, ptrdiff_t step) {
  sclk_array_trim_(a);
  if (step <= 0)
    fail(a, SCLK_ERROR_RANGE, "the step %td of a slice is not positive", step);
  if (lo < 0 || hi < lo || (size_t)hi > a->shape[dimension])
    fail(a, SCLK_ERROR_RANGE, "the slice from %td to %td is outside dimension %d, of extent %zu",
         lo, hi, dimension, a->shape[dimension]);
  if (a->fault_code)
    return;
  if (!a->whole_start)
    sclk_span(a, &a->whole_start, &a->whole_end);
  a->shape[dimension] = hi == lo ? 0 : (size_t)((hi - lo - 1) / step) + 1;
  if (a->shape[dimension] > 0)
    skip_elements(a, dimension, (size_t)lo);
  if (a->shape[dimension] > 1)
    a->stride[dimension] *= step;
}

void sclk_array_soa_(sclk_array *a, int rank) {
  sclk_array_trim_(a);
  rank += rank > 0 ? 0 : a->rank;
  if (rank < 2) {
    fail(a, SCLK_ERROR_SHAPE, "sclk_soa needs two dimensions or more, but a connector has shape %s",
         sclk_shape_text(a->rank, a->shape).text);
    return;
  }
  size_t extent = a->shape[0];
  ptrdiff_t stride = a->stride[0];
  for (int d = 0; d + 1 < rank; d++) {
    a->shape[d] = a->shape[d + 1];
    a->stride[d] = a->stride[d + 1];
    a->edge[d] = a->edge[d + 1];
  }
  a->shape[rank - 1] = extent;
  a->stride[rank - 1] = stride;
}

void sclk_array_bound_(sclk_array *a, int dimension, int mode, const void *value, bool one_item) {
  if (mode == SCLK_CONSTANT && !value)
    fail(a, SCLK_ERROR_RANGE, "the value for SCLK_CONSTANT is a null pointer");
  for (int d = 0; d < SCLK_MAX_RANK; d++)
    if (dimension < 0 || d == dimension)
      a->edge[d] = (sclk_edge){mode, one_item, value};
}

void sclk_array_element_(sclk_array *a, int item_rank, ...) {
  if (a->fault_code)
    return;
  a->rank += a->item_rank - item_rank;
  a->item_rank = item_rank;
  va_list extents;
  va_start(extents, item_rank);
  for (int d = 0; d < item_rank; d++) {
    ptrdiff_t extent = va_arg(extents, ptrdiff_t);
    if (extent >= 0 && (size_t)extent != a->shape[a->rank + d])
      fail(a, SCLK_ERROR_SHAPE, "an array's elements have shape %s, where an extent of %td is due",
           sclk_shape_text(item_rank, a->shape + a->rank).text, extent);
  }
  va_end(extents);
}

size_t sclk_array_dim_(const sclk_site *site, sclk_array *a, ptrdiff_t dimension,
                       bool from_innermost) {
  sclk_array_trim_(a);
  if (!is_sound(site, a) || (a->connector && !*a->connector))
    return 0;
  if (dimension < 0 || dimension >= a->rank) {
    sclk_fault_(site, SCLK_ERROR_RANGE, "a stream of shape %s has no dimension %td",
                sclk_shape_text(a->rank, a->shape).text, dimension);
    return 0;
  }
  return a->shape[from_innermost ? a->rank - 1 - dimension : dimension];
}

size_t sclk_array_size_(const sclk_site *site, sclk_array *a) {
  sclk_array_trim_(a);
  return is_sound(site, a) ? sclk_array_count_(a) : 0;
}

/* Arithmetic on shapes and indices. */

#include "runtime/internal.h"

#include <stdio.h>
#include <string.h>

bool sclk_shape_bytes(size_t size, int rank, const size_t *shape, size_t *bytes) {
  bool empty = false;
  for (int d = 0; d < rank; d++) {
    if (shape[d] == 0)
      empty = true;
    else if (__builtin_mul_overflow(size, shape[d], &size))
      return false;
  }
  *bytes = empty ? 0 : size;
  return size <= PTRDIFF_MAX;
}

bool sclk_check_extents(const sclk_site *site, size_t size, int rank, const size_t *shape,
                        size_t *bytes) {
  for (int d = 0; d < rank; d++) {
    if ((ptrdiff_t)shape[d] < 0) {
      sclk_fault_(site, SCLK_ERROR_RANGE, "the extent %td is negative or too large",
                  (ptrdiff_t)shape[d]);
      return false;
    }
  }
  if (sclk_shape_bytes(size, rank, shape, bytes))
    return true;
  sclk_fault_(site, SCLK_ERROR_OVERFLOW, "the size of a memstream of shape %s overflows",
              sclk_shape_text(rank, shape).text);
  return false;
}

bool sclk_same_shape(int rank, const size_t *shape, int other_rank, const size_t *other) {
  return rank == other_rank && memcmp(shape, other, (size_t)rank * sizeof *shape) == 0;
}

bool sclk_next_index(int rank, size_t *index, const size_t *lo, const size_t *hi) {
  for (int d = rank - 1; d >= 0; d--) {
    if (++index[d] < hi[d])
      return true;
    index[d] = lo ? lo[d] : 0;
  }
  return false;
}

static ptrdiff_t wrap(ptrdiff_t index, ptrdiff_t period) {
  ptrdiff_t rest = index % period;
  return rest < 0 ? rest + period : rest;
}

ptrdiff_t sclk_resolve_index(ptrdiff_t index, ptrdiff_t extent, int mode) {
  if (index >= 0 && index < extent)
    return index;
  switch (mode) {
  case SCLK_PERIODIC:
    return wrap(index, extent);
  case SCLK_EDGE:
    return index < 0 ? 0 : extent - 1;
  case SCLK_MIRROR: {
    if (extent == 1)
      return 0;
    ptrdiff_t period = 2 * (extent - 1);
    ptrdiff_t phase = wrap(index, period);
    return phase < extent ? phase : period - phase;
  }
  default:
    return -1;
  }
}

shape_text sclk_shape_text(int rank, const size_t *shape) {
  shape_text result = {"of one element"};
  size_t length = 0;
  for (int d = 0; d < rank; d++)
    length +=
        (size_t)snprintf(result.text + length, sizeof result.text - length, "[%zu]", shape[d]);
  return result;
}

/* Questions about described arrays, and copies to and from them. */

#include "runtime/internal.h"

#include <string.h>

static size_t product(size_t start, int count, const size_t *factors) {
  for (int i = 0; i < count; i++)
    start *= factors[i];
  return start;
}

size_t sclk_array_count_(const sclk_array *a) {
  return product(1, a->rank, a->shape);
}

size_t sclk_element_size(const sclk_array *a) {
  return product(a->item_size, a->item_rank, a->shape + a->rank);
}

char *sclk_element_at(const sclk_array *a, const size_t *index) {
  char *element = a->data;
  for (int d = 0; d < a->rank; d++)
    element += (ptrdiff_t)index[d] * a->stride[d];
  return element;
}

static void dense_strides(int rank, const size_t *shape, size_t item_size, ptrdiff_t *stride) {
  for (int d = rank - 1; d >= 0; d--) {
    stride[d] = (ptrdiff_t)item_size;
    item_size *= shape[d];
  }
}

void sclk_make_dense(sclk_array *a) {
  dense_strides(a->rank + a->item_rank, a->shape, a->item_size, a->stride);
}

bool sclk_array_is_dense_(const sclk_array *a) {
  size_t size = a->item_size;
  for (int d = a->rank + a->item_rank - 1; d >= 0; d--) {
    if (a->shape[d] > 1 && a->stride[d] != (ptrdiff_t)size)
      return false;
    size *= a->shape[d];
  }
  return true;
}

void sclk_span(const sclk_array *a, const char **start, const char **end) {
  *start = *end = a->data;
  if (sclk_array_count_(a) == 0 || sclk_element_size(a) == 0)
    return;
  *end += a->item_size;
  for (int d = 0; d < a->rank + a->item_rank; d++)
    *(a->stride[d] < 0 ? start : end) += (ptrdiff_t)(a->shape[d] - 1) * a->stride[d];
}

bool sclk_arrays_overlap_(const sclk_array *a, const sclk_array *b) {
  const char *a_start, *a_end, *b_start, *b_end;
  sclk_span(a, &a_start, &a_end);
  sclk_span(b, &b_start, &b_end);
  return a_start != a_end && b_start != b_end && (uintptr_t)a_start < (uintptr_t)b_end &&
         (uintptr_t)b_start < (uintptr_t)a_end;
}

bool sclk_points_into(const void *pointer, const sclk_array *a) {
  const char *start = a->whole_start, *end = a->whole_end;
  if (!start)
    sclk_span(a, &start, &end);
  return start != end && (uintptr_t)start <= (uintptr_t)pointer &&
         (uintptr_t)pointer <= (uintptr_t)end;
}

/* Inlined with a constant SIZE, this moves each piece with one load and one store. */
static inline void copy_pieces(size_t count, size_t size, char *to, ptrdiff_t to_step,
                               const char *from, ptrdiff_t from_step) {
  for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
    memcpy(to + i * to_step, from + i * from_step, size);
}

static void copy_row(size_t count, size_t size, char *to, ptrdiff_t to_step, const char *from,
                     ptrdiff_t from_step) {
  switch (size) {
  case sizeof(uint8_t):
    copy_pieces(count, sizeof(uint8_t), to, to_step, from, from_step);
    break;
  case sizeof(uint16_t):
    copy_pieces(count, sizeof(uint16_t), to, to_step, from, from_step);
    break;
  case sizeof(uint32_t):
    copy_pieces(count, sizeof(uint32_t), to, to_step, from, from_step);
    break;
  case sizeof(uint64_t):
    copy_pieces(count, sizeof(uint64_t), to, to_step, from, from_step);
    break;
  default:
    copy_pieces(count, size, to, to_step, from, from_step);
  }
}

void sclk_copy_block(int rank, const size_t *shape, size_t item_size, char *to,
                     const ptrdiff_t *to_stride, const char *from, const ptrdiff_t *from_stride) {
  if (product(item_size, rank, shape) == 0)
    return;
  while (rank > 0 && to_stride[rank - 1] == (ptrdiff_t)item_size &&
         from_stride[rank - 1] == (ptrdiff_t)item_size)
    item_size *= shape[--rank];
  if (rank == 0) {
    memcpy(to, from, item_size);
    return;
  }
  int last = rank - 1;
  size_t index[SCLK_MAX_RANK + 1] = {0};
  do {
    ptrdiff_t to_offset = 0, from_offset = 0;
    for (int d = 0; d < last; d++) {
      to_offset += (ptrdiff_t)index[d] * to_stride[d];
      from_offset += (ptrdiff_t)index[d] * from_stride[d];
    }
    copy_row(shape[last], item_size, to + to_offset, to_stride[last], from + from_offset,
             from_stride[last]);
  } while (sclk_next_index(last, index, NULL, shape));
}

void sclk_array_read_(const sclk_array *a, void *dense) {
  int rank = a->rank + a->item_rank;
  ptrdiff_t stride[SCLK_MAX_RANK];
  dense_strides(rank, a->shape, a->item_size, stride);
  sclk_copy_block(rank, a->shape, a->item_size, dense, stride, a->data, a->stride);
}

void sclk_array_write_(const sclk_array *a, const void *dense) {
  int rank = a->rank + a->item_rank;
  ptrdiff_t stride[SCLK_MAX_RANK];
  dense_strides(rank, a->shape, a->item_size, stride);
  sclk_copy_block(rank, a->shape, a->item_size, a->data, a->stride, dense, stride);
}

/* A row of elements, as it lies in an array and as it lies densely. */
typedef struct {
  int rank;
  size_t shape[SCLK_MAX_RANK + 1];
  ptrdiff_t stride[SCLK_MAX_RANK + 1];
  ptrdiff_t dense_stride[SCLK_MAX_RANK + 1];
} row_layout;

static void lay_out_row(row_layout *row, const sclk_array *a, ptrdiff_t step, size_t count,
                        size_t dense_step) {
  row->rank = 1 + a->item_rank;
  row->shape[0] = count;
  row->stride[0] = step;
  row->dense_stride[0] = (ptrdiff_t)dense_step;
  for (int d = 0; d < a->item_rank; d++) {
    row->shape[1 + d] = a->shape[a->rank + d];
    row->stride[1 + d] = a->stride[a->rank + d];
  }
  dense_strides(a->item_rank, row->shape + 1, a->item_size, row->dense_stride + 1);
}

void sclk_read_elements(const sclk_array *a, const char *first, ptrdiff_t step, size_t count,
                        char *dense, size_t dense_step) {
  row_layout row;
  lay_out_row(&row, a, step, count, dense_step);
  sclk_copy_block(row.rank, row.shape, a->item_size, dense, row.dense_stride, first, row.stride);
}

void sclk_write_elements(const sclk_array *a, char *first, ptrdiff_t step, size_t count,
                         const char *dense, size_t dense_step) {
  row_layout row;
  lay_out_row(&row, a, step, count, dense_step);
  sclk_copy_block(row.rank, row.shape, a->item_size, first, row.stride, dense, row.dense_stride);
}

void sclk_fill_elements(char *elements, size_t count, size_t size, const void *value) {
  size_t bytes = count * size;
  if (bytes > 0)
    memcpy(elements, value, size);
  for (size_t done = size; done < bytes; done *= 2)
    memcpy(elements + done, elements, least(done, bytes - done));
}

void sclk_edge_value(const sclk_array *a, const sclk_edge *edge, char *element) {
  size_t size = sclk_element_size(a);
  size_t piece = edge->one_item ? a->item_size : size;
  for (size_t done = 0; done < size; done += piece)
    memcpy(element + done, edge->value, piece);
}

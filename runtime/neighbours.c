/* Collects the neighbours that a kernel reads with sclk_at. */

#include "runtime/call.h"

/* The edges of a connector are those of its defined part. Returns -1 for a constant. */
static ptrdiff_t resolve(const sclk_array *a, int d, ptrdiff_t index) {
  ptrdiff_t first = (ptrdiff_t)a->before[d];
  ptrdiff_t extent = (ptrdiff_t)(a->shape[d] - a->after[d]) - first;
  ptrdiff_t resolved = sclk_resolve_index(index - first, extent, a->edge[d].mode);
  return resolved < 0 ? -1 : first + resolved;
}

/* Copies the neighbour at OFFSET of each of COUNT elements, to places STEP bytes apart. */
static void gather_neighbour(const sclk_array *a, const size_t *index, const ptrdiff_t *offset,
                             size_t count, char *to, size_t step) {
  int last = a->rank - 1;
  const char *row = a->data;
  for (int d = 0; d < last; d++) {
    ptrdiff_t resolved = resolve(a, d, (ptrdiff_t)index[d] + offset[d]);
    if (resolved < 0) {
      for (size_t i = 0; i < count; i++)
        sclk_edge_value(a, &a->edge[d], to + i * step);
      return;
    }
    row += resolved * a->stride[d];
  }
  size_t end = a->shape[last] - a->after[last];
  for (size_t i = 0, length; i < count; i += length) {
    ptrdiff_t column = (ptrdiff_t)(index[last] + i) + offset[last];
    ptrdiff_t resolved = resolve(a, last, column);
    length = resolved >= 0 && resolved == column ? least(count - i, end - (size_t)column) : 1;
    if (resolved < 0)
      sclk_edge_value(a, &a->edge[last], to + i * step);
    else
      sclk_read_elements(a, row + resolved * a->stride[last], a->stride[last], length,
                         to + i * step, step);
  }
}

void sclk_gather_windows(const sclk_parameter *parameter, const sclk_array *a, const size_t *index,
                         size_t count, char *windows) {
  window box;
  sclk_find_window(parameter, &box);
  size_t element_size = sclk_element_size(a);
  for (size_t n = 0; n < parameter->neighbour_count; n++) {
    const ptrdiff_t *offset = parameter->neighbours + n * (size_t)a->rank;
    ptrdiff_t place = 0;
    for (int d = 0; d < a->rank; d++)
      place = place * (box.hi[d] - box.lo[d] + 1) + offset[d] - box.lo[d];
    gather_neighbour(a, index, offset, count, windows + (size_t)place * element_size,
                     box.count * element_size);
  }
}

/* The naive interpreter of streams. */
#include "testsuite/streams/aux/naive.h"

#include "testsuite/lib/bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_STREAMS = 1000
};

const float naive_fill[2 * NAIVE_RANK] = {2, 3, 4, 5, -2, -3, -4, -5};

static float *allocated[MOST_STREAMS];
static int allocated_count;

long naive_count(naive s) {
  long count = 1;
  for (int d = 0; d < s.rank; d++)
    count *= s.shape[d];
  return count;
}

static naive zeros(int rank, const long *shape, long items) {
  naive s = {.rank = rank, .items = items};
  memcpy(s.shape, shape, (size_t)rank * sizeof *shape);
  s.data = calloc((size_t)(naive_count(s) * items + 1), sizeof(float));
  if (!s.data || allocated_count == MOST_STREAMS)
    abort();
  allocated[allocated_count++] = s.data;
  return s;
}

void naive_forget(void) {
  while (allocated_count > 0)
    free(allocated[--allocated_count]);
}

naive naive_random(int rank, const long *shape, unsigned seed) {
  naive s = zeros(rank, shape, 1);
  fill_floats(s.data, (size_t)naive_count(s), seed);
  return s;
}

naive naive_clone(naive s) {
  naive copy = zeros(s.rank, s.shape, s.items);
  memcpy(copy.data, s.data, (size_t)(naive_count(s) * s.items) * sizeof(float));
  return copy;
}

int naive_same(naive a, naive b) {
  return memcmp(a.data, b.data, (size_t)(naive_count(a) * a.items) * sizeof(float)) == 0;
}

/* ---- Positions */

static void position_of(int rank, const long *shape, long number, long *index) {
  for (int d = rank - 1; d >= 0; d--) {
    index[d] = number % shape[d];
    number /= shape[d];
  }
}

static float *element(naive s, const long *index) {
  long number = 0;
  for (int d = 0; d < s.rank; d++)
    number = number * s.shape[d] + index[d];
  return s.data + number * s.items;
}

static int is_defined(naive s, const long *index) {
  for (int d = 0; d < s.rank; d++)
    if (index[d] < s.before[d] || index[d] >= s.shape[d] - s.after[d])
      return 0;
  return 1;
}

/* Moves I into [0, N) by repeating the mode's one step. Returns 0 for a constant. */
static int bring_inside(long *i, long n, naive_mode mode) {
  while (*i < 0 || *i >= n) {
    if (mode == CONSTANT)
      return 0;
    if (mode == PERIODIC)
      *i += *i < 0 ? n : -n;
    else if (mode == MIRROR && n > 1)
      *i = *i < 0 ? -*i : 2 * (n - 1) - *i;
    else
      *i = *i < 0 ? 0 : n - 1;
  }
  return 1;
}

/* ---- Kernels */

static float read_term(const naive_term *term, const long *index) {
  naive s = *term->from;
  long at[NAIVE_RANK];
  for (int d = 0; d < s.rank; d++) {
    at[d] = index[d] + term->offset[d] - s.before[d];
    if (!bring_inside(&at[d], s.shape[d] - s.before[d] - s.after[d], term->mode[d]))
      return naive_fill[d];
    at[d] += s.before[d];
  }
  return element(s, at)[term->item];
}

static void widen_margin(naive *result, const naive_term *term) {
  for (int d = 0; d < result->rank; d++) {
    long offset = term->mode[d] == HALO ? term->offset[d] : 0;
    long before = term->from->before[d] + (offset < 0 ? -offset : 0);
    long after = term->from->after[d] + (offset > 0 ? offset : 0);
    result->before[d] = before > result->before[d] ? before : result->before[d];
    result->after[d] = after > result->after[d] ? after : result->after[d];
  }
}

naive naive_kernel(int count, const naive_term *terms, int flags, const naive *old) {
  naive result = old ? naive_clone(*old) : zeros(terms->from->rank, terms->from->shape, 1);
  for (int t = 0; t < count; t++)
    widen_margin(&result, &terms[t]);
  for (long number = 0; number < naive_count(result); number++) {
    long index[NAIVE_RANK] = {0};
    position_of(result.rank, result.shape, number, index);
    if (!is_defined(result, index))
      continue;
    float v = 0.125F;
    for (int t = 0; t < count; t++)
      v = mix(v, read_term(&terms[t], index));
    if (flags & NAIVE_BRANCHES)
      v = v > 0 ? v * 0.5F : 1 - v;
    if (flags & NAIVE_INDEXES)
      v += (float)(index[0] - index[result.rank - 1] % 3);
    if (!(flags & NAIVE_SKIPS) || v >= 0.25F)
      result.data[number] = v;
  }
  return old ? naive_clone(result) : result;
}

/* ---- Operators. Each lists, for each dimension, the indices that the result takes. */

typedef struct {
  long count;
  long *items;
} index_list;

static void add_index(index_list *list, long index) {
  long *items = realloc(list->items, (size_t)(list->count + 1) * sizeof *items);
  if (!items)
    abort();
  list->items = items;
  list->items[list->count++] = index;
}

static naive shaped_by(int rank, const index_list *lists, long items) {
  long shape[NAIVE_RANK];
  for (int d = 0; d < rank; d++)
    shape[d] = lists[d].count;
  return zeros(rank, shape, items);
}

static void free_lists(index_list *lists) {
  for (int d = 0; d < NAIVE_RANK; d++)
    free(lists[d].items);
}

static naive pick(naive s, index_list *lists) {
  naive result = shaped_by(s.rank, lists, s.items);
  for (long number = 0; number < naive_count(result); number++) {
    long index[NAIVE_RANK];
    position_of(s.rank, result.shape, number, index);
    for (int d = 0; d < s.rank; d++)
      index[d] = lists[d].items[index[d]];
    memcpy(result.data + number * s.items, element(s, index), (size_t)s.items * sizeof(float));
  }
  free_lists(lists);
  return result;
}

naive naive_defined(naive s) {
  index_list lists[NAIVE_RANK] = {0};
  for (int d = 0; d < s.rank; d++)
    for (long i = s.before[d]; i < s.shape[d] - s.after[d]; i++)
      add_index(&lists[d], i);
  return pick(s, lists);
}

naive naive_slice(naive s, const long *lo, const long *hi, const long *step) {
  index_list lists[NAIVE_RANK] = {0};
  for (int d = 0; d < s.rank; d++)
    for (long i = lo[d]; i < hi[d]; i += step[d])
      add_index(&lists[d], i);
  return pick(s, lists);
}

naive naive_reversed(naive s) {
  naive result = naive_clone(s);
  for (long i = 0; i < naive_count(s); i++)
    result.data[i] = s.data[naive_count(s) - 1 - i];
  return result;
}

naive naive_take_skip(naive s, const long *take, const long *skip) {
  index_list lists[NAIVE_RANK] = {0};
  for (int d = 0; d < s.rank; d++)
    for (long i = 0; i < s.shape[d]; i++)
      if (i % (take[d] + skip[d]) < take[d])
        add_index(&lists[d], i);
  return pick(s, lists);
}

naive naive_copies(naive s, int repeats, const long *copies) {
  index_list lists[NAIVE_RANK] = {0};
  for (int d = 0; d < s.rank; d++)
    for (long outer = 0; outer < (repeats ? copies[d] : s.shape[d]); outer++)
      for (long inner = 0; inner < (repeats ? s.shape[d] : copies[d]); inner++)
        add_index(&lists[d], repeats ? inner : outer);
  return pick(s, lists);
}

static float window_item(naive s, const naive_window *windows, long *index) {
  for (int d = 0; d < s.rank; d++) {
    int is_low = index[d] < 0;
    if (!bring_inside(&index[d], s.shape[d], is_low ? windows[d].low : windows[d].high))
      return naive_fill[is_low ? d : windows[d].high_fill];
  }
  return *element(s, index);
}

naive naive_windows(naive s, int grouped, const naive_window *windows) {
  index_list starts[NAIVE_RANK] = {0};
  long widths[NAIVE_RANK], items = 1;
  for (int d = 0; d < s.rank; d++) {
    const naive_window *w = &windows[d];
    long n = s.shape[d], width = widths[d] = w->right - w->left + 1;
    items *= width;
    for (long start = w->left; n > 0 && start < (grouped ? n : n + w->left);
         start += grouped ? width : 1)
      if ((start >= 0 || w->low != HALO) && (start + width <= n || w->high != HALO))
        add_index(&starts[d], start);
  }
  naive result = shaped_by(s.rank, starts, items);
  for (long number = 0; number < naive_count(result) * items; number++) {
    long index[NAIVE_RANK], within[NAIVE_RANK];
    position_of(s.rank, result.shape, number / items, index);
    position_of(s.rank, widths, number % items, within);
    for (int d = 0; d < s.rank; d++)
      index[d] = starts[d].items[index[d]] + within[d];
    result.data[number] = window_item(s, windows, index);
  }
  free_lists(starts);
  return result;
}

naive naive_flatten(naive s) {
  return (naive){.rank = 1, .shape = {naive_count(s) * s.items}, .items = 1, .data = s.data};
}

naive naive_join(naive a, naive b, int interleaves) {
  naive both = a;
  both.shape[0] += b.shape[0];
  naive result = zeros(a.rank, both.shape, 1);
  for (long row = 0; row < both.shape[0]; row++) {
    long length = naive_count(both) / both.shape[0];
    int from_b = interleaves ? (int)(row % 2) : row >= a.shape[0];
    long source_row = interleaves ? row / 2 : row - (from_b ? a.shape[0] : 0);
    memcpy(result.data + row * length, (from_b ? b : a).data + source_row * length,
           (size_t)length * sizeof(float));
  }
  return result;
}

naive naive_positive(naive s) {
  naive result = naive_flatten(naive_defined(s));
  long kept = 0;
  for (long i = 0; i < result.shape[0]; i++)
    if (result.data[i] > 0)
      result.data[kept++] = result.data[i];
  result.shape[0] = kept;
  return result;
}

naive naive_gather(naive base, naive s) {
  naive result = naive_defined(s);
  for (long i = 0; i < naive_count(result); i++)
    result.data[i] = base.data[offset_for(base.shape[0], result.data[i])];
  return result;
}

naive naive_scatter(naive base, naive s) {
  naive result = naive_clone(base), values = naive_defined(s);
  for (long i = 0; i < naive_count(values); i++)
    result.data[offset_for(base.shape[0], values.data[i])] += values.data[i];
  return result;
}

/* ---- Reductions */

static float sum_of_run(const float *x, long length) {
  float lanes[32];
  long whole = length / 32 * 32;
  for (int i = 0; i < 32; i++)
    lanes[i] = -0.0F;
  for (long i = 0; i < whole; i++)
    lanes[i % 32] += x[i];
  for (int half = 16; half > 0; half /= 2)
    for (int i = 0; i < half; i++)
      lanes[i] += lanes[i + half];
  for (long i = whole; i < length; i++)
    lanes[0] += x[i];
  return lanes[0];
}

long naive_blocks(long extent, long widest) {
  while (extent % widest != 0)
    widest--;
  return extent / widest;
}

naive naive_sum(naive s, const long *blocks) {
  int last = s.rank - 1;
  naive result = zeros(s.rank, blocks, 1);
  for (long start = 0; start < naive_count(s); start += s.shape[last]) {
    long index[NAIVE_RANK], block[NAIVE_RANK], width = s.shape[last] / blocks[last];
    position_of(s.rank, s.shape, start, index);
    for (index[last] = s.before[last]; is_defined(s, index);) {
      for (int d = 0; d < s.rank; d++)
        block[d] = index[d] / (s.shape[d] / blocks[d]);
      long end = (block[last] + 1) * width;
      end = end < s.shape[last] - s.after[last] ? end : s.shape[last] - s.after[last];
      long length = end - index[last] < 4096 ? end - index[last] : 4096;
      *element(result, block) += sum_of_run(element(s, index), length);
      index[last] += length;
    }
  }
  return result;
}

naive naive_max(naive s) {
  s = naive_defined(s);
  naive result = zeros(1, (long[]){1}, 1);
  float *top = result.data;
  *top = -INFINITY;
  for (long i = 0; i < naive_count(s); i++)
    if (s.data[i] > *top || (s.data[i] == *top && signbit(*top)))
      *top = s.data[i];
  return result;
}

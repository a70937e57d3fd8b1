/* Which rows a map reads, and which bytes the rows of a view cover. */

#include "runtime/shared/spans.h"

#include <stdlib.h>
#include <string.h>

void *sclk_grown(const sclk_site *site, void *items, size_t count, size_t *capacity, size_t size) {
  if (count == *capacity) {
    *capacity = 2 * count + 4;
    items = sclk_required(site, realloc(items, *capacity * size));
  }
  memset((char *)items + count * size, 0, size);
  return items;
}

void sclk_add_span(const sclk_site *site, span_list *list, span s) {
  if (is_empty(s))
    return;
  span *last = list->count ? &list->items[list->count - 1] : NULL;
  if (last && last->lo <= s.hi && s.lo <= last->hi)
    *last = (span){least(last->lo, s.lo), greatest(last->hi, s.hi)};
  else
    *grow(site, *list) = s;
}

static int compare_spans(const void *first, const void *second) {
  const span *a = first, *b = second;
  return (a->lo > b->lo) - (a->lo < b->lo);
}

void sclk_tidy_spans(span_list *list) {
  if (list->count < 2)
    return;
  qsort(list->items, list->count, sizeof(span), compare_spans);
  span *last = list->items;
  list_each (s, *list) {
    if (s->lo <= last->hi)
      last->hi = greatest(last->hi, s->hi);
    else
      *++last = *s;
  }
  list->count = (size_t)(last - list->items) + 1;
}

/* ---- Rows */

/* Adds what the indices from LO up to HI read under MODE, counted from the map's first row. */
static void add_resolved(const sclk_site *site, span_list *list, const sclk_row_map *map,
                         ptrdiff_t lo, ptrdiff_t hi, ptrdiff_t mode) {
  ptrdiff_t extent = map->end - map->first;
  bool turns_back = mode == SCLK_PERIODIC || mode == SCLK_MIRROR;
  if (hi - lo > 2 * extent)
    hi = lo + 2 * extent;
  /* Within each of these stretches, the rows that are read lie side by side. */
  ptrdiff_t stretch = mode == SCLK_MIRROR && extent > 1 ? extent - 1 : extent;
  while (lo < hi) {
    ptrdiff_t end = lo + stretch - sclk_resolve_index(lo, stretch, SCLK_PERIODIC);
    end = turns_back && end < hi ? end : hi;
    /* Fused code reads the nearest row even where it then takes a constant. */
    int rule = turns_back ? (int)mode : SCLK_EDGE;
    size_t a = (size_t)(map->first + sclk_resolve_index(lo, extent, rule));
    size_t b = (size_t)(map->first + sclk_resolve_index(end - 1, extent, rule));
    sclk_add_span(site, list, (span){least(a, b), greatest(a, b) + 1});
    lo = end;
  }
}

static ptrdiff_t first_read(const sclk_row_map *map, size_t row) {
  ptrdiff_t i = (ptrdiff_t)row;
  return i / map->divisor * map->factor + map->offset + (map->width ? 0 : i % map->divisor);
}

void sclk_add_mapped_rows(const sclk_site *site, span_list *list, const sclk_row_map *map,
                          span rows) {
  ptrdiff_t extent = map->end - map->first;
  if (is_empty(rows) || extent <= 0)
    return;
  ptrdiff_t lo = first_read(map, rows.lo) - map->first;
  ptrdiff_t hi = first_read(map, rows.hi - 1) + (map->width ? map->width : 1) - map->first;
  if (map->low != SCLK_HALO)
    add_resolved(site, list, map, lo, hi < 0 ? hi : 0, map->low);
  add_resolved(site, list, map, lo > 0 ? lo : 0, hi < extent ? hi : extent, SCLK_HALO);
  if (map->high != SCLK_HALO)
    add_resolved(site, list, map, lo > extent ? lo : extent, hi, map->high);
}

sclk_array sclk_rows_of(const sclk_array *a, span rows) {
  sclk_array part = *a;
  part.shape[0] = length_of(rows);
  if (part.shape[0] > 0)
    part.data = (char *)a->data + (ptrdiff_t)rows.lo * a->stride[0];
  return part;
}

/* ---- Bytes */

/* Pieces of LENGTH bytes, at START plus any sum of multiples of the strides. */
typedef struct {
  size_t start;
  size_t length;
  int rank;
  size_t shape[SCLK_MAX_RANK];
  size_t stride[SCLK_MAX_RANK]; /* the largest first */
} lattice;

static void add_dimension(lattice *l, size_t extent, ptrdiff_t stride) {
  if (extent == 1 || stride == 0)
    return;
  size_t step = (size_t)labs(stride);
  if (stride < 0)
    l->start -= (extent - 1) * step;
  int d = l->rank++;
  for (; d > 0 && l->stride[d - 1] < step; d--) {
    l->shape[d] = l->shape[d - 1];
    l->stride[d] = l->stride[d - 1];
  }
  l->shape[d] = extent;
  l->stride[d] = step;
}

void sclk_add_bytes(const sclk_site *site, span_list *list, const sclk_array *a, span rows,
                    const char *origin, bool is_exact) {
  if (is_empty(rows))
    return;
  lattice l = {.start = (size_t)((const char *)a->data - origin), .length = a->item_size};
  l.start += rows.lo * (size_t)a->stride[0];
  for (int d = 0; d < a->rank + a->item_rank; d++) {
    if (a->shape[d] == 0)
      return;
    add_dimension(&l, d == 0 ? length_of(rows) : a->shape[d], a->stride[d]);
  }
  size_t widest_gap = is_exact ? 0 : (size_t)labs(a->stride[0]);
  while (l.rank > 0 && l.stride[l.rank - 1] <= greatest(l.length, widest_gap)) {
    l.rank--;
    l.length += (l.shape[l.rank] - 1) * l.stride[l.rank];
  }
  size_t index[SCLK_MAX_RANK] = {0};
  do {
    size_t start = l.start;
    for (int d = 0; d < l.rank; d++)
      start += index[d] * l.stride[d];
    sclk_add_span(site, list, (span){start, start + l.length});
  } while (sclk_next_index(l.rank, index, NULL, l.shape));
}

/* Sets of rows or of bytes, as lists of spans. */

#ifndef STREAMCLK_RUNTIME_SHARED_SPANS_H
#define STREAMCLK_RUNTIME_SHARED_SPANS_H

#include "runtime/shared/world.h"

#pragma GCC visibility push(hidden)

/* A list that grows, and is all zeros at first. */
#define GROWING(type)                                                                              \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count;                                                                                  \
    size_t capacity;                                                                               \
  }

/* Returns the address of a new last item, which is zeroed. */
#define grow(site, list)                                                                           \
  ((list).items =                                                                                  \
       sclk_grown(site, (list).items, (list).count, &(list).capacity, sizeof *(list).items),       \
   &(list).items[(list).count++])

#define list_each(item, list)                                                                      \
  for (__auto_type item = (list).items; item < (list).items + (list).count; item++)

void *sclk_grown(const sclk_site *site, void *items, size_t count, size_t *capacity, size_t size);

/* From LO up to HI. */
typedef struct {
  size_t lo;
  size_t hi;
} span;

typedef GROWING(span) span_list;

static inline bool is_empty(span s) {
  return s.hi <= s.lo;
}

static inline size_t length_of(span s) {
  return is_empty(s) ? 0 : s.hi - s.lo;
}

static inline span common_part(span a, span b) {
  return (span){greatest(a.lo, b.lo), least(a.hi, b.hi)};
}

static inline bool lies_within(span inner, span outer) {
  return is_empty(inner) || (outer.lo <= inner.lo && inner.hi <= outer.hi);
}

void sclk_add_span(const sclk_site *site, span_list *list, span s);

/* Sorts the spans, and joins those that touch. */
void sclk_tidy_spans(span_list *list);

/* Adds the rows that ROWS read through MAP. */
void sclk_add_mapped_rows(const sclk_site *site, span_list *list, const sclk_row_map *map,
                          span rows);

/* A's rows from LO up to HI, as an array of their own. */
sclk_array sclk_rows_of(const sclk_array *a, span rows);

/* Adds the bytes of some of A's rows, counted from ORIGIN. Unless IS_EXACT, it may add those
   between them too. */
void sclk_add_bytes(const sclk_site *site, span_list *list, const sclk_array *a, span rows,
                    const char *origin, bool is_exact);

#pragma GCC visibility pop

#endif

/* What the plain forms of collective kernel and operator calls share. */

#ifndef STREAMCLK_RUNTIME_SHARED_PLAIN_H
#define STREAMCLK_RUNTIME_SHARED_PLAIN_H

#include "runtime/shared/job.h"

/* These two keep sclk_array_check_ from making a distributed connector whole: one that is read
   becomes an array, and one that is overwritten seems to hold nothing. */

static inline void treat_as_array(sclk_array *a) {
  if (a && a->connector && *a->connector)
    a->connector = NULL;
}

static inline void forget_contents(sclk_array *a) {
  if (a->connector)
    a->data = NULL;
}

static inline bool is_shared(const sclk_array *a) {
  return a && sclk_region_at(a->data);
}

static inline sclk_store *make_store(void *j, size_t element_size, int rank,
                                     const ptrdiff_t *geometry) {
  return sclk_add_store(j, element_size, rank, geometry, true);
}

#endif

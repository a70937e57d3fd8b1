/* The contents of connectors, and the targets that calls write to. */

#include "runtime/internal.h"

#include <stdlib.h>
#include <string.h>

static size_t geometry_bytes(int rank) {
  return 3 * (size_t)rank * sizeof(ptrdiff_t);
}

sclk_store *sclk_store_holding(void *data, int rank, const ptrdiff_t *geometry) {
  sclk_store *store = data ? malloc(sizeof *store + geometry_bytes(rank)) : NULL;
  if (!store) {
    sclk_buffer_free_(data);
    return NULL;
  }
  store->data = data;
  store->rank = rank;
  memcpy(store->geometry, geometry, geometry_bytes(rank));
  return store;
}

sclk_store *sclk_store_create_(size_t element_size, int rank, const ptrdiff_t *geometry,
                               bool zeroed) {
  size_t bytes;
  if (!sclk_shape_bytes(element_size, rank, (const size_t *)geometry, &bytes))
    return NULL;
  void *data = zeroed ? sclk_buffer_zeroed_(bytes) : sclk_buffer_alloc_(bytes);
  return sclk_store_holding(data, rank, geometry);
}

void *sclk_store_data_(const sclk_store *store) {
  return store ? store->data : NULL;
}

void sclk_store_free_(void *store) {
  sclk_buffer_free_(sclk_store_data_(store));
  free(store);
}

void *sclk_store_open(const sclk_store *store, int rank, ptrdiff_t *geometry) {
  if (!store || store->rank != rank)
    return NULL;
  memcpy(geometry, store->geometry, geometry_bytes(rank));
  return store->data;
}

void *sclk_connector_open_(void *connector, int rank, ptrdiff_t *geometry) {
  const sclk_store *store = *(void **)connector;
  return distributed_owner(store) ? NULL : sclk_store_open(store, rank, geometry);
}

void sclk_connector_replace_(void *connector, sclk_store *store) {
  sclk_store_free_(*(void **)connector);
  *(void **)connector = store;
}

void sclk_connector_adopt_(const sclk_site *site, sclk_array *output, void *data, size_t count) {
  const ptrdiff_t geometry[] = {(ptrdiff_t)count, 0, 0};
  sclk_store *store = sclk_store_holding(data ? data : sclk_buffer_alloc_(0), 1, geometry);
  if (store)
    sclk_connector_replace_(output->connector, store);
  else
    sclk_fault_(site, SCLK_ERROR_MEMORY, "out of memory for a connector");
}

bool sclk_target_connector(const sclk_site *site, target *t, const sclk_array *connector, int rank,
                           const size_t *shape, const size_t *before, const size_t *after) {
  return sclk_target_store(site, t, connector, rank, shape, before, after, (store_maker){0});
}

bool sclk_target_store(const sclk_site *site, target *t, const sclk_array *connector, int rank,
                       const size_t *shape, const size_t *before, const size_t *after,
                       store_maker maker) {
  if (rank + connector->item_rank > SCLK_MAX_RANK) {
    sclk_fault_(site, SCLK_ERROR_SHAPE, "a stream has more than %d dimensions", SCLK_MAX_RANK);
    return false;
  }
  size_t bytes, element_size = sclk_element_size(connector);
  if (!sclk_shape_bytes(element_size, rank, shape, &bytes)) {
    sclk_fault_(site, SCLK_ERROR_OVERFLOW, "the size of a connector of shape %s overflows",
                sclk_shape_text(rank, shape).text);
    return false;
  }
  ptrdiff_t geometry[3 * SCLK_MAX_RANK];
  for (int d = 0; d < rank; d++) {
    geometry[d] = (ptrdiff_t)shape[d];
    geometry[rank + d] = before ? (ptrdiff_t)before[d] : 0;
    geometry[2 * rank + d] = after ? (ptrdiff_t)after[d] : 0;
  }
  sclk_store *store = maker.make ? maker.make(maker.context, element_size, rank, geometry)
                                 : sclk_store_create_(element_size, rank, geometry, true);
  if (!store) {
    sclk_fault_(site, SCLK_ERROR_MEMORY, "out of memory for a connector of %zu bytes", bytes);
    return false;
  }
  *t = (target){.given = connector, .store = store};
  t->array.data = store->data;
  t->array.item_size = connector->item_size;
  t->array.rank = rank;
  t->array.item_rank = connector->item_rank;
  memcpy(t->array.shape, shape, (size_t)rank * sizeof *shape);
  memcpy(t->array.shape + rank, connector->shape + connector->rank,
         (size_t)connector->item_rank * sizeof *shape);
  sclk_make_dense(&t->array);
  return true;
}

void *sclk_snapshot(const sclk_site *site, sclk_array *a) {
  size_t bytes = sclk_array_count_(a) * sclk_element_size(a);
  void *copy = sclk_buffer_alloc_(bytes);
  if (!copy) {
    sclk_fault_(site, SCLK_ERROR_MEMORY,
                "out of memory for a copy of the %zu bytes that the call both reads and writes",
                bytes);
    return NULL;
  }
  sclk_array_read_(a, copy);
  a->data = copy;
  sclk_make_dense(a);
  return copy;
}

bool sclk_target_array(const sclk_site *site, target *t, const sclk_array *array, bool shadowed) {
  *t = (target){.given = array, .array = *array};
  if (shadowed)
    t->shadow = sclk_snapshot(site, &t->array);
  return !shadowed || t->shadow;
}

void sclk_target_commit(target *t) {
  if (t->shadow)
    sclk_array_write_(t->given, t->shadow);
  if (t->store)
    sclk_connector_replace_(t->given->connector, t->store);
  t->store = NULL;
  sclk_target_release(t);
}

void sclk_target_release(target *t) {
  sclk_buffer_free_(t->shadow);
  sclk_store_free_(t->store);
  t->shadow = NULL;
  t->store = NULL;
}

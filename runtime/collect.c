/* Collectors: the sinks and reducers of the plain form, for fused code to feed. */

#include "runtime/call.h"

#include <string.h>

static bool pushes(const sclk_collector *c) {
  return c->parameter->role == SCLK_ROLE_MOUT_;
}

static void read_domain(sclk_collector *c, int rank, const ptrdiff_t *geometry) {
  call_domain *domain = &c->domain;
  domain->rank = rank;
  for (int d = 0; d < rank; d++) {
    domain->shape[d] = (size_t)geometry[d];
    domain->lo[d] = c->index[d] = (size_t)geometry[rank + d];
    domain->hi[d] = (size_t)(geometry[d] - geometry[2 * rank + d]);
  }
}

static void read_result(sclk_collector *c, void *result, const ptrdiff_t *layout) {
  sclk_array *a = &c->result;
  a->data = result;
  a->connector = pushes(c) ? result : NULL;
  a->item_size = c->parameter->item_size;
  a->item_rank = c->parameter->item_rank;
  a->rank = layout ? (int)layout[0] : 0;
  for (int d = 0; d < a->rank + a->item_rank; d++) {
    a->shape[d] = (size_t)(d < a->rank ? layout[1 + d] : c->parameter->item_shape[d - a->rank]);
    a->stride[d] = layout ? layout[1 + a->rank + d] : 0;
  }
}

sclk_collector *sclk_collector_open_(void *room, size_t bytes, const sclk_kernel_info *kernel,
                                     int parameter, int rank, const ptrdiff_t *geometry,
                                     void *result, const ptrdiff_t *layout,
                                     sclk_fold_in_order *fold_in_order, bool is_apart) {
  size_t own_bytes = (sizeof(sclk_collector) / BUFFER_ALIGNMENT + 1) * BUFFER_ALIGNMENT;
  if (bytes < own_bytes)
    return NULL;
  sclk_collector *c = room;
  c->kernel = kernel;
  c->parameter = &kernel->parameters[parameter];
  c->heap = NULL;
  read_domain(c, rank, geometry);
  read_result(c, result, layout);
  c->sink = (sclk_sink){.element_size = sclk_element_size(&c->result)};
  if (pushes(c))
    return c;
  size_t blocks = sclk_array_count_(&c->result), needed = sclk_reducer_bytes(&c->result);
  bool in_place = is_apart && c->parameter->role == SCLK_ROLE_REDUCE_ && c->parameter->identity &&
                  sclk_array_is_dense_(&c->result);
  needed -= in_place ? blocks * c->sink.element_size : 0;
  char *memory = (char *)room + own_bytes;
  if (needed > bytes - own_bytes)
    memory = c->heap = sclk_buffer_alloc_(needed);
  if (!memory)
    return NULL;
  sclk_reducer_start_at(&c->reduction, c->parameter, &c->result, &c->domain, memory,
                        in_place ? result : NULL);
  c->reduction.fold_in_order = fold_in_order;
  return c;
}

void sclk_collect_(sclk_collector *c, size_t count, const void *values,
                   const unsigned char *flags) {
  if (pushes(c)) {
    sclk_append_flagged(&c->sink, count * c->parameter->pushes, values, flags);
    return;
  }
  sclk_reducer_add(&c->reduction, c->index, count, values, flags);
  c->index[c->domain.rank - 1] += count - 1;
  sclk_next_index(c->domain.rank, c->index, c->domain.lo, c->domain.hi);
}

bool sclk_collector_check_(const sclk_site *site, const sclk_collector *c) {
  return pushes(c) ? sclk_sink_check(site, c->kernel, c->parameter, &c->sink)
                   : sclk_reducer_check(site, c->kernel, &c->reduction);
}

void sclk_collector_close_(const sclk_site *site, sclk_collector *c, bool delivers) {
  if (!c)
    return;
  if (!delivers)
    sclk_buffer_free_(c->sink.data);
  else if (pushes(c))
    sclk_connector_adopt_(site, &c->result, c->sink.data, c->sink.count);
  else
    sclk_reducer_finish(&c->reduction);
  sclk_buffer_free_(c->heap);
}

/* sclk_scatter and sclk_gather. All offsets are checked before anything is written. */

#include "runtime/internal.h"

#include <inttypes.h>
#include <string.h>

/* The arrays of one call, each made dense. What had to be copied for that is freed at the end. */
typedef struct {
  const sclk_site *site;
  const char *name;
  const sclk_array *offsets;
  bool offsets_signed;
  size_t count;
  size_t element_size;
  target base;
  void *offsets_copy;
  void *values_copy;
} transfer;

/* A negative offset comes out larger than any count. */
static inline uint64_t offset_at(const transfer *t, size_t i) {
  const void *data = t->offsets->data;
  switch (t->offsets->item_size) {
  case sizeof(uint8_t):
    return t->offsets_signed ? (uint64_t)((const int8_t *)data)[i] : ((const uint8_t *)data)[i];
  case sizeof(uint16_t):
    return t->offsets_signed ? (uint64_t)((const int16_t *)data)[i] : ((const uint16_t *)data)[i];
  case sizeof(uint32_t):
    return t->offsets_signed ? (uint64_t)((const int32_t *)data)[i] : ((const uint32_t *)data)[i];
  default:
    return ((const uint64_t *)data)[i];
  }
}

static char *base_element(const transfer *t, size_t i) {
  return (char *)t->base.array.data + offset_at(t, i) * t->element_size;
}

static bool check_offsets(const transfer *t, size_t limit) {
  for (size_t i = 0; i < t->count; i++) {
    uint64_t offset = offset_at(t, i);
    if (offset < limit)
      continue;
    bool negative = t->offsets_signed && (int64_t)offset < 0;
    sclk_fault_(t->site, SCLK_ERROR_OFFSET,
                "the offset %s%" PRIu64 ", at position %zu, is outside the %zu elements of the "
                "base of %s",
                negative ? "-" : "", negative ? -offset : offset, i, limit, t->name);
    return false;
  }
  return true;
}

static bool same_elements(const transfer *t, const sclk_array *a, const sclk_array *base) {
  if (sclk_same_shape(a->item_rank, a->shape + a->rank, base->item_rank, base->shape + base->rank))
    return true;
  sclk_fault_(t->site, SCLK_ERROR_SHAPE,
              "%s moves elements of shape %s, but those of its base are %s", t->name,
              sclk_shape_text(a->item_rank, a->shape + a->rank).text,
              sclk_shape_text(base->item_rank, base->shape + base->rank).text);
  return false;
}

static bool matches_offsets(const transfer *t, const sclk_array *a) {
  if (sclk_same_shape(a->rank, a->shape, t->offsets->rank, t->offsets->shape))
    return true;
  sclk_fault_(t->site, SCLK_ERROR_SHAPE, "%s has offsets of shape %s, but values of shape %s",
              t->name, sclk_shape_text(t->offsets->rank, t->offsets->shape).text,
              sclk_shape_text(a->rank, a->shape).text);
  return false;
}

/* Copies INPUT unless it is dense and apart from BASE. Returns false after a fault. */
static bool settle(const transfer *t, sclk_array *input, const sclk_array *base, void **copy) {
  if (sclk_array_is_dense_(input) && !sclk_arrays_overlap_(input, base))
    return true;
  *copy = sclk_snapshot(t->site, input);
  return *copy;
}

static bool open_transfer(transfer *t, const sclk_array *base, sclk_array *offsets) {
  t->count = sclk_array_count_(offsets);
  t->element_size = sclk_element_size(base);
  return settle(t, offsets, base, &t->offsets_copy) && check_offsets(t, sclk_array_count_(base)) &&
         sclk_target_array(t->site, &t->base, base, !sclk_array_is_dense_(base));
}

static void close_transfer(transfer *t) {
  sclk_target_release(&t->base);
  sclk_buffer_free_(t->offsets_copy);
  sclk_buffer_free_(t->values_copy);
}

static void scatter_values(const transfer *t, const char *values, size_t step, sclk_fold *fold) {
  size_t items = t->element_size / t->base.array.item_size;
  for (size_t i = 0; i < t->count; i++) {
    const char *value = values + i * step;
    if (fold)
      fold(items, base_element(t, i), value);
    else
      memcpy(base_element(t, i), value, t->element_size);
  }
}

void sclk_scatter_(const sclk_site *site, sclk_array *base, sclk_array *offsets,
                   bool offsets_signed, sclk_array *values, const void *value, sclk_fold *fold) {
  transfer t = {site, "sclk_scatter", offsets, offsets_signed, .count = 0};
  if (!sclk_array_check_(site, base) || !sclk_array_check_(site, offsets) ||
      (values && !(sclk_array_check_(site, values) && same_elements(&t, values, base) &&
                   matches_offsets(&t, values))))
    return;
  if (open_transfer(&t, base, offsets) && (!values || settle(&t, values, base, &t.values_copy))) {
    scatter_values(&t, values ? values->data : value, values ? t.element_size : 0, fold);
    sclk_target_commit(&t.base);
  }
  close_transfer(&t);
}

static bool open_destination(const transfer *t, target *result, const sclk_array *destination,
                             const sclk_array *base) {
  const sclk_array *offsets = t->offsets;
  if (destination->connector)
    return sclk_target_connector(t->site, result, destination, offsets->rank, offsets->shape, NULL,
                                 NULL);
  bool shadowed = !sclk_array_is_dense_(destination) || sclk_arrays_overlap_(destination, base) ||
                  sclk_arrays_overlap_(destination, offsets);
  return sclk_target_array(t->site, result, destination, shadowed);
}

void sclk_gather_(const sclk_site *site, sclk_array *destination, sclk_array *base,
                  sclk_array *offsets, bool offsets_signed, sclk_fold *fold, const void *step) {
  transfer t = {site, "sclk_gather", offsets, offsets_signed, .count = 0};
  if (!sclk_array_check_(site, destination) || !sclk_array_check_(site, base) ||
      !sclk_array_check_(site, offsets) || !same_elements(&t, destination, base) ||
      (!destination->connector && !matches_offsets(&t, destination)))
    return;
  target result;
  if (open_transfer(&t, base, offsets) && open_destination(&t, &result, destination, base)) {
    for (size_t i = 0; i < t.count; i++) {
      memcpy((char *)result.array.data + i * t.element_size, base_element(&t, i), t.element_size);
      for (size_t at = 0; fold && at < t.element_size; at += base->item_size)
        fold(1, base_element(&t, i) + at, step);
    }
    if (fold)
      sclk_target_commit(&t.base);
    sclk_target_commit(&result);
  }
  close_transfer(&t);
}

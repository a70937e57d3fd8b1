/* The operators in their plain form, which copies. Each is a map, dimension by dimension, from a
   place in the destination to a place in the source. */

#include "runtime/operator.h"

#include <string.h>

/* Far enough from PTRDIFF_MAX that sums of a few arguments and extents cannot overflow. */
static const ptrdiff_t largest_number = PTRDIFF_MAX / 8;

const char *const sclk_operator_names[] = {"sclk_copy",      "sclk_domain",    "sclk_group",
                                           "sclk_stencil",   "sclk_group_ext", "sclk_stencil_ext",
                                           "sclk_take_skip", "sclk_replicate", "sclk_repeat",
                                           "sclk_flatten",   "sclk_cat",       "sclk_interleave"};

static bool makes_windows(int op) {
  return op >= SCLK_OP_GROUP_ && op <= SCLK_OP_STENCIL_EXT_;
}

/* ---- The shape of the result */

static ptrdiff_t ceiling(ptrdiff_t amount, ptrdiff_t divisor) {
  return amount <= 0 ? 0 : (amount - 1) / divisor + 1;
}

static void map_windows(axis_map *map, ptrdiff_t left, ptrdiff_t right, bool grouped) {
  map->width = right - left + 1;
  map->step = grouped ? map->width : 1;
  ptrdiff_t first = 0;
  ptrdiff_t end = grouped ? ceiling(map->extent - left, map->step) : map->extent;
  if (map->axis->low.mode == SCLK_HALO)
    first = ceiling(-left, map->step);
  if (map->axis->high.mode == SCLK_HALO && ceiling(map->extent - right, map->step) < end)
    end = ceiling(map->extent - right, map->step);
  map->count = end > first && map->extent > 0 ? end - first : 0;
  map->start = left + first * map->step;
}

/* Returns what is wrong with the dimension's numbers, or null. */
static const char *map_axis(int op, axis_map *map) {
  ptrdiff_t a = map->axis->first, b = map->axis->second, n = map->extent;
  if (a < -largest_number || a > largest_number || b < -largest_number || b > largest_number)
    return "a number is too large";
  map->step = map->width = 1;
  switch (op) {
  case SCLK_OP_DOMAIN_:
    map->start = a;
    map->count = b - a;
    return 0 <= a && a <= b && b <= n ? NULL : "the range lies outside the source";
  case SCLK_OP_GROUP_:
    if (a < 1)
      return "a group needs at least one element";
    map_windows(map, 0, a - 1, true);
    return NULL;
  case SCLK_OP_TAKE_SKIP_:
    if (a < 1 || b < 0)
      return "it must take at least one element, and skip none or more";
    map->count = n / (a + b) * a + (n % (a + b) < a ? n % (a + b) : a);
    return NULL;
  case SCLK_OP_REPLICATE_:
  case SCLK_OP_REPEAT_:
    if (a < 0)
      return "the number of copies is negative";
    if (__builtin_mul_overflow(n, a, &map->count))
      map->count = -1; /* As a size_t, this is reported as an overflow or as a wrong shape. */
    return NULL;
  default:
    if (b < a)
      return "the right end of the window lies before the left";
    map_windows(map, a, b, op == SCLK_OP_GROUP_EXT_);
    return NULL;
  }
}

static bool lacks_value(const sclk_edge *edge) {
  return edge->mode == SCLK_CONSTANT && !edge->value;
}

static bool map_axes(operation *o, const sclk_axis *axes) {
  for (int d = 0; d < o->rank; d++) {
    axis_map *map = &o->maps[d];
    *map = (axis_map){.axis = &axes[d], .extent = (ptrdiff_t)o->source->shape[d]};
    const char *problem = map_axis(o->op, map);
    if (lacks_value(&axes[d].low) || lacks_value(&axes[d].high))
      problem = "the value for SCLK_CONSTANT is a null pointer";
    if (problem) {
      sclk_fault_(o->site, SCLK_ERROR_RANGE, "%s, in dimension %d of extent %td: %s",
                  sclk_operator_names[o->op], d, map->extent, problem);
      return false;
    }
    o->shape[d] = (size_t)map->count;
    o->shape[o->rank + d] = (size_t)map->width;
  }
  return true;
}

static bool join_sources(operation *o) {
  const sclk_array *a = o->source, *b = o->other;
  int free_dimensions = o->op == SCLK_OP_CAT_;
  if (!sclk_same_shape(a->rank + a->item_rank - free_dimensions, a->shape + free_dimensions,
                       b->rank + b->item_rank - free_dimensions, b->shape + free_dimensions)) {
    sclk_fault_(o->site, SCLK_ERROR_SHAPE, "the shapes %s and %s of the sources of %s differ",
                sclk_shape_text(a->rank + a->item_rank, a->shape).text,
                sclk_shape_text(b->rank + b->item_rank, b->shape).text, sclk_operator_names[o->op]);
    return false;
  }
  o->shape[0] += b->shape[0];
  return true;
}

static bool find_shape(operation *o, const sclk_axis *axes) {
  const sclk_array *source = o->source;
  o->rank = source->rank;
  memcpy(o->shape, source->shape, sizeof source->shape);
  if (o->op == SCLK_OP_FLATTEN_) {
    o->rank = 1;
    o->shape[0] = sclk_array_count_(source);
  } else if (o->other ? !join_sources(o) : o->op != SCLK_OP_COPY_ && !map_axes(o, axes)) {
    return false;
  }
  int outer = makes_windows(o->op) ? 2 * o->rank : o->rank;
  memcpy(o->shape + outer, source->shape + source->rank,
         (size_t)source->item_rank * sizeof *o->shape);
  o->dimensions = outer + source->item_rank;
  return true;
}

static bool check_destination(const operation *o, const sclk_array *destination) {
  /* A connector takes any shape, so only its element has to match. */
  int skipped = destination->connector ? o->rank : 0;
  int own_skipped = destination->connector ? destination->rank : 0;
  int rank = destination->rank + destination->item_rank - own_skipped;
  if (sclk_same_shape(o->dimensions - skipped, o->shape + skipped, rank,
                      destination->shape + own_skipped))
    return true;
  int shown = (int)least((size_t)(o->dimensions - skipped), SCLK_MAX_RANK);
  sclk_fault_(o->site, SCLK_ERROR_SHAPE, "%s gives %s %s, but the destination has %s",
              sclk_operator_names[o->op], skipped ? "elements of shape" : "the shape",
              sclk_shape_text(shown, o->shape + skipped).text,
              sclk_shape_text(rank, destination->shape + own_skipped).text);
  return false;
}

/* ---- Copying */

/* Returns the source index for item J of window I, or -1 with the *EDGE whose constant it is. */
static ptrdiff_t source_index(int op, const axis_map *map, ptrdiff_t i, ptrdiff_t j,
                              const sclk_edge **edge) {
  ptrdiff_t a = map->axis->first;
  if (op == SCLK_OP_TAKE_SKIP_)
    return i / a * (a + map->axis->second) + i % a;
  if (op == SCLK_OP_REPLICATE_)
    return i / a;
  if (op == SCLK_OP_REPEAT_)
    return i % map->extent;
  ptrdiff_t index = map->start + i * map->step + j;
  *edge = index < 0 ? &map->axis->low : &map->axis->high;
  return sclk_resolve_index(index, map->extent, (*edge)->mode);
}

/* Copies the source element that belongs at INDEX, and at WITHIN in its window, to TO. */
static void copy_element(const operation *o, const size_t *index, const size_t *within, char *to,
                         const ptrdiff_t *to_stride) {
  const sclk_array *source = o->source;
  const size_t *item_shape = source->shape + source->rank;
  const char *from = source->data;
  for (int d = 0; d < o->rank; d++) {
    const sclk_edge *edge = NULL;
    ptrdiff_t at =
        source_index(o->op, &o->maps[d], (ptrdiff_t)index[d], (ptrdiff_t)within[d], &edge);
    if (at < 0 && edge) {
      sclk_array constant = *source;
      sclk_make_dense(&constant);
      if (edge->one_item)
        memset(constant.stride, 0, sizeof constant.stride);
      sclk_copy_block(source->item_rank, item_shape, source->item_size, to, to_stride, edge->value,
                      constant.stride + source->rank);
      return;
    }
    from += at * source->stride[d];
  }
  sclk_copy_block(source->item_rank, item_shape, source->item_size, to, to_stride, from,
                  source->stride + source->rank);
}

void sclk_copy_mapped(const operation *o, const sclk_array *to, size_t lo, size_t hi) {
  int outer = o->dimensions - o->source->item_rank;
  size_t index[2 * SCLK_MAX_RANK] = {lo};
  do {
    char *element = to->data;
    for (int d = 0; d < outer; d++)
      element += (ptrdiff_t)index[d] * to->stride[d];
    copy_element(o, index, index + o->rank, element, to->stride + outer);
  } while (sclk_next_index(outer, index, NULL, o->shape) && index[0] < hi);
}

void sclk_copy_rows(const sclk_array *to, ptrdiff_t first, ptrdiff_t step, const sclk_array *from) {
  ptrdiff_t stride[SCLK_MAX_RANK];
  memcpy(stride, to->stride, sizeof stride);
  stride[0] *= step;
  sclk_copy_block(from->rank + from->item_rank, from->shape, from->item_size,
                  (char *)to->data + first * to->stride[0], stride, from->data, from->stride);
}

static void copy_flattened(const sclk_array *to, const sclk_array *from) {
  ptrdiff_t stride[SCLK_MAX_RANK];
  ptrdiff_t step = to->stride[0];
  for (int d = from->rank - 1; d >= 0; d--) {
    stride[d] = step;
    step *= (ptrdiff_t)from->shape[d];
  }
  memcpy(stride + from->rank, to->stride + 1, (size_t)from->item_rank * sizeof *stride);
  sclk_copy_block(from->rank + from->item_rank, from->shape, from->item_size, to->data, stride,
                  from->data, from->stride);
}

static void copy_all(const operation *o, const sclk_array *to) {
  switch (o->op) {
  case SCLK_OP_COPY_:
    sclk_copy_rows(to, 0, 1, o->source);
    break;
  case SCLK_OP_FLATTEN_:
    copy_flattened(to, o->source);
    break;
  case SCLK_OP_CAT_:
    sclk_copy_rows(to, 0, 1, o->source);
    sclk_copy_rows(to, (ptrdiff_t)o->source->shape[0], 1, o->other);
    break;
  case SCLK_OP_INTERLEAVE_:
    sclk_copy_rows(to, 0, 2, o->source);
    sclk_copy_rows(to, 1, 2, o->other);
    break;
  default:
    sclk_copy_mapped(o, to, 0, o->shape[0]);
  }
}

bool sclk_reads_destination(const operation *o, const sclk_array *destination) {
  for (int d = 0; d < o->rank && makes_windows(o->op); d++)
    if (sclk_points_into(o->maps[d].axis->low.value, destination) ||
        sclk_points_into(o->maps[d].axis->high.value, destination))
      return true;
  return sclk_arrays_overlap_(o->source, destination) ||
         (o->other && sclk_arrays_overlap_(o->other, destination));
}

bool sclk_check_operation(operation *o, const sclk_array *destination, const sclk_axis *axes) {
  return sclk_array_check_(o->site, destination) && sclk_array_check_(o->site, o->source) &&
         (!o->other || sclk_array_check_(o->site, o->other)) && find_shape(o, axes) &&
         check_destination(o, destination);
}

void sclk_operator_(const sclk_site *site, int op, sclk_array *destination, sclk_array *source,
                    sclk_array *other, const sclk_axis *axes) {
  operation o = {.site = site, .op = op, .source = source, .other = other};
  if (!sclk_check_operation(&o, destination, axes))
    return;
  target result;
  bool opened =
      destination->connector
          ? sclk_target_connector(site, &result, destination, o.rank, o.shape, NULL, NULL)
          : sclk_target_array(site, &result, destination, sclk_reads_destination(&o, destination));
  if (!opened)
    return;
  if (sclk_array_count_(&result.array) > 0 && sclk_element_size(&result.array) > 0)
    copy_all(&o, &result.array);
  sclk_target_commit(&result);
}

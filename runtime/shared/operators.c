/* Collective calls of the operators in their plain form. */

#include "runtime/operator.h"
#include "runtime/shared/plain.h"

#include <string.h>

/* ---- Operators that map rows to rows */

enum {
  NODE_SOURCE = NODE_DOMAIN + 1,
  NODE_OTHER
};

static bool has_axes(int op) {
  return op > SCLK_OP_COPY_ && op < SCLK_OP_FLATTEN_;
}

static sclk_row_map map_of(const operation *o, const sclk_array *source) {
  const axis_map *axis = &o->maps[0];
  sclk_row_map map = {1, 1, 0, 1, .end = (ptrdiff_t)source->shape[0]};
  if (o->op == SCLK_OP_TAKE_SKIP_) {
    map.divisor = axis->axis->first;
    map.factor = axis->axis->first + axis->axis->second;
    map.width = 0;
  } else if (o->op == SCLK_OP_REPLICATE_) {
    map.divisor = axis->axis->first;
  } else if (o->op == SCLK_OP_REPEAT_) {
    map.high = SCLK_PERIODIC;
  } else if (has_axes(o->op)) {
    map = (sclk_row_map){1, axis->step, axis->start,          axis->width,
                         0, map.end,    axis->axis->low.mode, axis->axis->high.mode};
  } else if (o->op == SCLK_OP_FLATTEN_) {
    map.divisor = (ptrdiff_t)(o->shape[0] / greatest(source->shape[0], 1));
  } else if (o->op == SCLK_OP_INTERLEAVE_) {
    map.divisor = 2;
  } else if (source == o->other) {
    map.offset = -(ptrdiff_t)o->source->shape[0];
  }
  return map;
}

static void use_source(job *j, const operation *o, const sclk_array *source, int node) {
  sclk_row_map map = map_of(o, source);
  sclk_link_nodes(j, NODE_DOMAIN, node, &map);
  sclk_use_array(j, source, node, false);
}

/* Row i of FROM belongs in row `first + i * step` of TO. Copies those that belong in ROWS. */
static void copy_rows(const sclk_array *to, span rows, size_t first, size_t step,
                      const sclk_array *from) {
  span own = {(greatest(rows.lo, first) - first + step - 1) / step,
              least((greatest(rows.hi, first) - first + step - 1) / step, from->shape[0])};
  sclk_array part = sclk_rows_of(from, own);
  if (!is_empty(own))
    sclk_copy_rows(to, (ptrdiff_t)(first + own.lo * step), (ptrdiff_t)step, &part);
}

static void copy_flattened(const sclk_array *to, span elements, const sclk_array *from) {
  int last = from->rank - 1;
  size_t index[SCLK_MAX_RANK], shape[SCLK_MAX_RANK];
  memcpy(shape, from->shape, sizeof shape);
  for (size_t done = elements.lo; done < elements.hi; done += shape[last]) {
    size_t rest = done;
    for (int d = last; d >= 0; rest /= from->shape[d--])
      index[d] = rest % from->shape[d];
    shape[last] = least(from->shape[last] - index[last], elements.hi - done);
    sclk_copy_block(1 + from->item_rank, shape + last, from->item_size, sclk_element_at(to, &done),
                    to->stride, sclk_element_at(from, index), from->stride + last);
  }
}

static void make_rows(const operation *o, const sclk_array *to, span rows) {
  if (has_axes(o->op)) {
    sclk_copy_mapped(o, to, rows.lo, rows.hi);
  } else if (o->op == SCLK_OP_FLATTEN_) {
    copy_flattened(to, rows, o->source);
  } else {
    size_t step = o->op == SCLK_OP_INTERLEAVE_ ? 2 : 1;
    copy_rows(to, rows, 0, step, o->source);
    if (o->other)
      copy_rows(to, rows, step == 2 ? 1 : o->source->shape[0], step, o->other);
  }
}

/* Returns false after a fault. An array destination is the job's last. */
static bool describe_operation(job *j, const operation *o, const sclk_array *destination,
                               target *result) {
  bool has_items = true;
  for (int d = 0; d < o->dimensions; d++)
    has_items &= o->shape[d] > 0;
  sclk_open_job(j, o->site, o->rank, o->shape, (span){0, has_items ? o->shape[0] : 0});
  sclk_name_job(j, sclk_operator_names[o->op]);
  use_source(j, o, o->source, NODE_SOURCE);
  if (o->other)
    use_source(j, o, o->other, NODE_OTHER);
  for (int d = 0; d < o->rank && has_axes(o->op); d++) {
    sclk_sign(j, (uint64_t)o->maps[d].axis->first);
    sclk_sign(j, (uint64_t)o->maps[d].axis->second);
    sclk_use_pointer(j, o->maps[d].axis->low.value);
    sclk_use_pointer(j, o->maps[d].axis->high.value);
  }
  if (destination->connector)
    return sclk_target_store(o->site, result, destination, o->rank, o->shape, NULL, NULL,
                             (store_maker){make_store, j});
  sclk_use_array(j, destination, NODE_DOMAIN, true)->needs_shadow =
      sclk_reads_destination(o, destination);
  return true;
}

static bool has_shared_constant(int op, const sclk_array *source, const sclk_axis *axes) {
  for (int d = 0; d < source->rank && has_axes(op); d++)
    if (sclk_region_at(axes[d].low.value) || sclk_region_at(axes[d].high.value))
      return true;
  return false;
}

void sclk_shared_operator_(const sclk_site *site, int op, sclk_array *destination,
                           sclk_array *source, sclk_array *other, const sclk_axis *axes) {
  forget_contents(destination);
  if (!is_shared(destination) && !is_shared(source) && !is_shared(other) &&
      (source->fault_code || !has_shared_constant(op, source, axes))) {
    sclk_operator_(site, op, destination, source, other, axes);
    return;
  }
  treat_as_array(source);
  treat_as_array(other);
  operation o = {.site = site, .op = op, .source = source, .other = other};
  job j = {0};
  target result = {0};
  if (!sclk_check_operation(&o, destination, axes) ||
      !describe_operation(&j, &o, destination, &result)) {
    sclk_withdraw(site);
  } else if (sclk_start_job(&j)) {
    for (span rows; sclk_next_rows(&j, &rows);) {
      if (!destination->connector)
        result.array = sclk_target_of(&j, &j.arrays.items[j.arrays.count - 1]);
      make_rows(&o, &result.array, rows);
    }
    sclk_deliver_rows(&j);
    sclk_end_job(&j, false);
    sclk_target_commit(&result);
  }
  sclk_target_release(&result);
  sclk_close_job(&j);
}

/* ---- Scatter and gather. Offsets lead anywhere and apply in order, so every process fetches all
   the streams and does all the work, and then keeps its own part. */

static bool writes_shared(const job *j) {
  list_each (a, j->arrays)
    if (a->region && a->is_written)
      return true;
  return false;
}

/* Processes that each brought offsets of their own would lose most of what they wrote. Returns
   false after a fault. */
static bool sign_offsets(job *j, sclk_array offsets) {
  if (sclk_world.count == 1 || is_shared(&offsets) || !writes_shared(j))
    return true;
  void *dense = sclk_snapshot(j->site, &offsets);
  if (!dense)
    return false;
  sclk_sign_bytes(j, dense, sclk_array_count_(&offsets) * sclk_element_size(&offsets));
  sclk_buffer_free_(dense);
  return true;
}

/* STREAMS are the base, the offsets, and what is moved, which may be null. Returns whether to go
 * on.
 */
static bool start_transfer(job *j, const sclk_site *site, sclk_array *streams[3], bool gathers,
                           bool changes_base) {
  sclk_array *offsets = streams[1];
  sclk_open_job(j, site, offsets->rank, offsets->shape, (span){0, 0});
  sclk_name_job(j, gathers ? "sclk_gather" : "sclk_scatter");
  for (int i = 0; i < 3; i++) {
    bool is_output = i == 2 && gathers;
    if (!streams[i] || (is_output && streams[i]->connector))
      continue;
    treat_as_array(streams[i]);
    sclk_use_array(j, streams[i], NODE_EVERY_ROW, is_output || (i == 0 && changes_base));
  }
  bool is_sound = true;
  for (int i = 0; i < 3 && is_collective(j); i++)
    is_sound = is_sound && (!streams[i] || sclk_array_check_(site, streams[i]));
  if (!is_sound || !sign_offsets(j, *offsets)) {
    sclk_withdraw(site);
    return false;
  }
  span none;
  return sclk_start_job(j) && !sclk_next_rows(j, &none);
}

void sclk_shared_scatter_(const sclk_site *site, sclk_array *base, sclk_array *offsets,
                          bool offsets_signed, sclk_array *values, const void *value,
                          sclk_fold *fold) {
  job j;
  if (start_transfer(&j, site, (sclk_array *[]){base, offsets, values}, false, true)) {
    sclk_scatter_(site, base, offsets, offsets_signed, values, value, fold);
    sclk_end_job(&j, false);
  }
  sclk_close_job(&j);
}

/* The connector that it overwrites may be one that it reads, so that goes last. */
void sclk_shared_gather_(const sclk_site *site, sclk_array *destination, sclk_array *base,
                         sclk_array *offsets, bool offsets_signed, sclk_fold *fold,
                         const void *step) {
  void **connector = destination->connector, *contents = NULL;
  forget_contents(destination);
  destination->connector = connector ? &contents : NULL;
  job j;
  if (start_transfer(&j, site, (sclk_array *[]){base, offsets, destination}, true, fold)) {
    sclk_gather_(site, destination, base, offsets, offsets_signed, fold, step);
    sclk_end_job(&j, false);
  }
  sclk_close_job(&j);
  if (contents)
    sclk_connector_replace_(connector, contents);
}

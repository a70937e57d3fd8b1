/* The job of a fused chain, which its entry describes a piece at a time. */

#include "runtime/shared/job.h"

#include <stdlib.h>
#include <string.h>

/* A reduction or pushes. The nest either fills the logs itself, or feeds a collector that does. */
typedef struct {
  collection collection;
  sclk_array result;
  sclk_collector *collector;
  sclk_sink logs[PART_COUNT][2];
  target pushed;
} total;

typedef struct {
  job job;
  GROWING(total) totals;
  int call_count;
  bool reads_unshared_connector;
} chain;

static _Thread_local chain current;

static void close_chain(void) {
  list_each (t, current.totals) {
    for (int part = 0; part < PART_COUNT; part++) {
      sclk_buffer_free_(t->logs[part][0].data);
      sclk_buffer_free_(t->logs[part][1].data);
    }
  }
  free(current.totals.items);
  sclk_close_job(&current.job);
  current = (chain){0};
}

/* ---- Describing */

void *sclk_shared_connector_open_(void *connector, int rank, ptrdiff_t *geometry) {
  return sclk_store_open(*(sclk_store **)connector, rank, geometry);
}

void sclk_job_open_(const sclk_site *site, int call_count, int rank, const ptrdiff_t *geometry) {
  close_chain();
  span rows = {(size_t)geometry[rank], (size_t)(geometry[0] - geometry[2 * (ptrdiff_t)rank])};
  sclk_open_job(&current.job, site, rank, (const size_t *)geometry, rows);
  current.job.is_fused = true;
  current.call_count = call_count;
}

void sclk_job_sign_(size_t number) {
  sclk_sign(&current.job, number);
}

void sclk_job_link_(int from, int to, const sclk_row_map *map) {
  sclk_link_nodes(&current.job, from, to, map);
}

static sclk_array laid_out(void *data, size_t item_size, int rank, const ptrdiff_t *layout) {
  sclk_array a = {.data = data, .item_size = item_size, .rank = rank};
  memcpy(a.shape, layout, (size_t)rank * sizeof *layout);
  memcpy(a.stride, layout + rank, (size_t)rank * sizeof *layout);
  return a;
}

void sclk_job_array_(int node, bool is_written, bool is_connector, void *data, size_t item_size,
                     int rank, const ptrdiff_t *layout) {
  sclk_array view = laid_out(data, item_size, rank, layout);
  const job_array *a = sclk_use_array(&current.job, &view, node, is_written);
  current.reads_unshared_connector |= is_connector && !a->region;
}

void sclk_job_pointer_(const void *pointer) {
  sclk_use_pointer(&current.job, pointer);
}

static total *add_total(const collection *c, const sclk_array *result) {
  total *t = grow(c->site, current.totals);
  t->collection = *c;
  t->result = *result;
  for (int part = 0; part < PART_COUNT; part++) {
    t->logs[part][0].element_size = sclk_element_size(result);
    t->logs[part][1].element_size = sizeof(size_t);
  }
  if (!role_pushes(c->parameter))
    sclk_use_result(&current.job, c->parameter, result, c->is_ordered);
  return t;
}

void sclk_job_total_(const sclk_kernel_info *kernel, int number, bool is_ordered, void *data,
                     const ptrdiff_t *layout) {
  static const call_domain one_block;
  const sclk_parameter *parameter = &kernel->parameters[number];
  sclk_array result = laid_out(data, parameter->item_size, parameter->item_rank, layout);
  result.item_rank = result.rank;
  result.rank = 0;
  add_total(&(collection){current.job.site, kernel, parameter, .domain = &one_block,
                          .is_ordered = is_ordered},
            &result);
}

void sclk_job_collector_(const sclk_site *site, sclk_collector *c) {
  if (!c)
    return; /* The entry will not start the job. */
  collection collected = {site, c->kernel, c->parameter, .domain = &c->domain,
                          .is_ordered = may_be_ordered(c->parameter)};
  add_total(&collected, &c->result)->collector = c;
}

sclk_store *sclk_job_store_(size_t element_size, int rank, const ptrdiff_t *geometry, bool zeroed) {
  return sclk_add_store(&current.job, element_size, rank, geometry, zeroed);
}

/* ---- Running */

/* A call that reads only a connector that is not distributed is each process's own affair, so it
   cannot be one with a collective call. */
bool sclk_job_start_(void) {
  bool is_mixed = current.call_count > 1 && current.reads_unshared_connector &&
                  is_collective(&current.job) && sclk_world.count > 1;
  bool runs = !is_mixed && sclk_start_job(&current.job);
  if (!runs)
    close_chain();
  return runs;
}

void *sclk_job_runs_(int number, size_t count) {
  total *t = &current.totals.items[number];
  sclk_sink *log = t->logs[current.job.part];
  size_t size = log->element_size;
  log->data =
      sclk_required(current.job.site, sclk_buffer_resize_(log->data, (log->count + count) * size));
  char *room = log->data + log->count * size;
  sclk_fill_elements(room, count, size, t->collection.parameter->identity);
  log->count += count;
  return room;
}

/* Lends the collector the logs for ROWS. */
static void aim_collector(total *t, span rows) {
  sclk_collector *c = t->collector;
  c->domain.lo[0] = rows.lo;
  c->domain.hi[0] = rows.hi;
  memcpy(c->index, c->domain.lo, sizeof c->index);
  c->reduction.log = t->logs[current.job.part];
  if (role_pushes(c->parameter))
    c->sink = t->logs[current.job.part][0];
}

static void take_pushes_back(total *t) {
  sclk_sink *sink = &t->collector->sink;
  if (sink->data || sink->failed)
    t->logs[current.job.part][0] = *sink;
  *sink = (sclk_sink){0};
}

static void finish_chain(void) {
  job *j = &current.job;
  bool is_sound = true;
  sclk_deliver_rows(j);
  list_each (t, current.totals) {
    t->collection.argument = &t->result;
    for (int part = 0; part < PART_COUNT; part++)
      t->collection.logs[part] = t->logs[part];
    is_sound = sclk_collect_all(j, &t->collection, is_sound, &t->pushed);
  }
  is_sound = sclk_end_job(j, !is_sound);
  list_each (t, current.totals)
    (is_sound ? sclk_target_commit : sclk_target_release)(&t->pushed);
  close_chain();
}

bool sclk_job_next_(ptrdiff_t *rows) {
  list_each (t, current.totals)
    if (t->collector)
      take_pushes_back(t);
  span next;
  if (!sclk_next_rows(&current.job, &next)) {
    finish_chain();
    return false;
  }
  list_each (t, current.totals)
    if (t->collector)
      aim_collector(t, next);
  rows[0] = (ptrdiff_t)next.lo;
  rows[1] = (ptrdiff_t)next.hi;
  return true;
}

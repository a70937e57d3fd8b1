/* Joins what the processes' rows have contributed to a reduction, or have pushed. */

#include "runtime/shared/job.h"

#include <stdlib.h>
#include <string.h>

static bool is_alone(const job *j) {
  return j->is_replicated || sclk_world.count == 1;
}

/* ---- Reductions */

/* Processes take turns at this, so the commonest sums are spared a call for each run. A sum is the
   reduction whose identity is -0. Returns false for any other. */
static bool add_reals(const reducer *r, const sclk_sink *values) {
  const sclk_parameter *p = r->parameter;
  if (r->block_count != 1 || p->kind != 'f' || p->item_rank > 0 || !p->identity)
    return false;
  if (p->item_size == sizeof(double) && *(const double *)p->identity == 0) {
    double total = *(double *)r->totals;
    for (size_t i = 0; i < values->count; i++)
      total += ((const double *)values->data)[i];
    *(double *)r->totals = total;
    return true;
  }
  if (p->item_size == sizeof(float) && *(const float *)p->identity == 0) {
    float total = *(float *)r->totals;
    for (size_t i = 0; i < values->count; i++)
      total += ((const float *)values->data)[i];
    *(float *)r->totals = total;
    return true;
  }
  return false;
}

static void fold_own_runs(const collection *c, const reducer *r) {
  for (int part = 0; part < PART_COUNT; part++) {
    const sclk_sink *values = c->logs[part], *blocks = values + 1;
    if (values->failed || (r->block_count > 1 && blocks->failed))
      sclk_required(c->site, NULL);
    if (add_reals(r, values))
      continue;
    for (size_t i = 0; i < values->count; i++)
      sclk_reducer_add_run(r, r->block_count > 1 ? ((const size_t *)blocks->data)[i] : 0,
                           values->data + i * r->element_size);
  }
}

/* The totals pass from process to process, so the grouping is that of one. */
static void fold_in_turn(const collection *c, const reducer *r) {
  int me = sclk_world.me, last = sclk_world.count - 1;
  size_t bytes = (size_t)((char *)(r->has_total + r->block_count) - r->totals);
  if (me > 0)
    sclk_receive(r->totals, bytes, me - 1);
  fold_own_runs(c, r);
  if (me < last)
    sclk_send(r->totals, bytes, me + 1);
  sclk_broadcast(r->totals, bytes, last);
}

static void fold_at_once(const collection *c, const reducer *r) {
  size_t size = r->element_size, count = (size_t)sclk_world.count;
  char *all = sclk_required(c->site, sclk_buffer_alloc_(count * size));
  fold_own_runs(c, r);
  MPI_Allgather(r->totals, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, sclk_world.processes);
  memcpy(r->totals, all, size);
  for (size_t p = 1; p < count; p++)
    sclk_reducer_add_run(r, 0, all + p * size);
  sclk_buffer_free_(all);
}

static bool reduce_runs(const job *j, const collection *c, bool is_sound) {
  reducer all, *r = &all;
  char *memory = sclk_required(c->site, sclk_buffer_alloc_(sclk_reducer_bytes(c->argument)));
  sclk_reducer_start(r, c->parameter, c->argument, c->domain, memory);
  if (is_alone(j))
    fold_own_runs(c, r);
  else if (c->is_ordered || r->block_count != 1)
    fold_in_turn(c, r);
  else
    fold_at_once(c, r);
  is_sound = is_sound && sclk_reducer_check(c->site, c->kernel, r);
  if (is_sound)
    sclk_reducer_finish(r);
  sclk_buffer_free_(memory);
  return is_sound;
}

/* ---- Pushes. Each process keeps its own, as its share of the connector. */

static void copy_pushes(const collection *c, char *to) {
  for (int part = 0; part < PART_COUNT; part++) {
    size_t bytes = c->logs[part]->count * c->logs[part]->element_size;
    if (bytes > 0)
      memcpy(to, c->logs[part]->data, bytes);
    to += bytes;
  }
}

static sclk_store *keep_pushes(const collection *c, size_t count) {
  const ptrdiff_t geometry[] = {(ptrdiff_t)count, 0, 0};
  sclk_store *store = sclk_store_create_(sclk_element_size(c->argument), 1, geometry, false);
  if (store)
    copy_pushes(c, store->data);
  return store;
}

static sclk_store *join_pushes(const job *j, const collection *c) {
  size_t own = 0;
  for (int part = 0; part < PART_COUNT; part++)
    own += c->logs[part]->count;
  if (is_alone(j))
    return keep_pushes(c, own);
  size_t count = (size_t)sclk_world.count, cuts[count + 1];
  cuts[0] = 0;
  MPI_Allgather(&own, sizeof own, MPI_BYTE, cuts + 1, sizeof own, MPI_BYTE, sclk_world.processes);
  for (size_t p = 0; p < count; p++)
    cuts[p + 1] += cuts[p];
  region *r =
      sclk_required(c->site, sclk_new_region(c->site, cuts, sclk_element_size(c->argument)));
  sclk_number_region(r);
  copy_pushes(c, r->home);
  return sclk_store_holding(r->image, 1, (const ptrdiff_t[]){(ptrdiff_t)cuts[count], 0, 0});
}

bool sclk_collect_all(const job *j, const collection *c, bool is_sound, target *pushed) {
  if (!role_pushes(c->parameter))
    return reduce_runs(j, c, is_sound);
  for (int part = 0; part < PART_COUNT; part++)
    is_sound = is_sound && sclk_sink_check(c->site, c->kernel, c->parameter, c->logs[part]);
  *pushed = (target){c->argument, .store = sclk_required(c->site, join_pushes(j, c))};
  return is_sound;
}

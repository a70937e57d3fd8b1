/* A job's life, from its description to the step that ends it. */

#include "runtime/shared/job.h"

#include <stdlib.h>
#include <string.h>

enum {
  /* MPI moves messages only while it is called, so until the halos have come, the interior runs in
     steps that start at this fraction of it and double. */
  FIRST_INTERIOR_STEP = 16
};

/* ---- Describing */

void sclk_sign(job *j, uint64_t number) {
  j->signature = signed_with(j->signature, number);
}

void sclk_sign_bytes(job *j, const void *bytes, size_t count) {
  for (size_t done = 0; done < count; done += sizeof(uint64_t)) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + done, least(count - done, sizeof word));
    sclk_sign(j, word);
  }
}

static void add_node(job *j, int node) {
  while ((ptrdiff_t)j->nodes.count <= node)
    (void)grow(j->site, j->nodes);
}

void sclk_open_job(job *j, const sclk_site *site, int rank, const size_t *shape, span domain) {
  *j = (job){.site = site, .rank = rank, .domain = domain};
  memcpy(j->shape, shape, (size_t)rank * sizeof *shape);
  add_node(j, NODE_DOMAIN);
  sclk_sign(j, shape[0]);
  sclk_sign(j, domain.lo);
  sclk_sign(j, domain.hi);
}

void sclk_name_job(job *j, const char *callee) {
  j->callee = callee;
  sclk_sign_bytes(j, callee, strlen(callee));
}

void sclk_close_job(job *j) {
  if (j->has_turn)
    sclk_end_turn();
  list_each (a, j->arrays)
    sclk_buffer_free_(a->shadow);
  list_each (used, j->regions)
    free(used->bytes.items);
  list_each (node, j->nodes)
    free(node->items);
  free(j->links.items);
  free(j->arrays.items);
  free(j->blocks.items);
  free(j->regions.items);
  free(j->new_regions.items);
  free(j->nodes.items);
  free(j->cuts);
  *j = (job){0};
}

void sclk_link_nodes(job *j, int from, int to, const sclk_row_map *map) {
  *grow(j->site, j->links) = (job_link){from, to, *map};
  add_node(j, from);
  add_node(j, to);
  const ptrdiff_t numbers[] = {map->divisor, map->factor, map->offset, map->width,
                               map->first,   map->end,    map->low,    map->high};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sclk_sign(j, (uint64_t)numbers[i]);
}

static void use_region(job *j, region *r) {
  list_each (used, j->regions)
    if (used->region == r)
      return;
  grow(j->site, j->regions)->region = r;
}

job_array *sclk_use_array(job *j, const sclk_array *view, int node, bool is_written) {
  job_array *a = grow(j->site, j->arrays);
  *a = (job_array){*view, sclk_region_at(view->data), node, .is_written = is_written};
  add_node(j, node);
  for (int d = 0; d < view->rank + view->item_rank; d++) {
    sclk_sign(j, view->shape[d]);
    sclk_sign(j, a->region ? (uint64_t)view->stride[d] : view->item_size);
  }
  if (a->region) {
    use_region(j, a->region);
    sclk_sign(j, a->region->number);
    sclk_sign(j, (uint64_t)((char *)view->data - a->region->image));
  }
  return a;
}

void sclk_use_pointer(job *j, const void *pointer) {
  const region *r = sclk_region_at(pointer);
  if (!r)
    return;
  sclk_array whole;
  sclk_array_dense_(&whole, r->image, 1, 1, (ptrdiff_t)r->bytes);
  sclk_use_array(j, &whole, NODE_EVERY_ROW, false);
}

void sclk_use_result(job *j, const sclk_parameter *reduction, const sclk_array *result,
                     bool is_ordered) {
  if (is_ordered && j->rank == 1 && !is_empty(j->domain))
    *grow(j->site, j->blocks) = j->shape[0] / sclk_array_count_(result);
  sclk_array view = *result;
  if (view.rank + view.item_rank == 0)
    sclk_array_dense_(&view, result->data, result->item_size, 1, (ptrdiff_t)1);
  sclk_use_array(j, &view, reduction->role == SCLK_ROLE_REDUCE_ ? NODE_NO_ROW : NODE_EVERY_ROW,
                 true);
}

bool sclk_is_distributed(const job *j) {
  list_each (a, j->arrays)
    if (a->region && a->node >= NODE_DOMAIN)
      return true;
  return false;
}

/* A lone process gains nothing from a region, and malloc can reuse its pages. */
sclk_store *sclk_add_store(job *j, size_t element_size, int rank, const ptrdiff_t *geometry,
                           bool zeroed) {
  sclk_cut_job(j);
  if (j->is_replicated || sclk_world.count == 1)
    return sclk_store_create_(element_size, rank, geometry, zeroed);
  size_t bytes;
  if (!sclk_shape_bytes(element_size, rank, (const size_t *)geometry, &bytes))
    return NULL;
  region *r = sclk_new_region(j->site, j->cuts, bytes ? bytes / j->shape[0] : 0);
  sclk_store *store = r ? sclk_store_holding(r->image, rank, geometry) : NULL;
  if (store)
    *grow(j->site, j->new_regions) = r;
  return store;
}

/* ---- Starting */

void sclk_withdraw(const sclk_site *site) {
  sclk_agree(&(step){site, STEP_CALL, .has_faulted = true});
}

static bool has_shadow(const job *j) {
  list_each (a, j->arrays)
    if (a->needs_shadow)
      return true;
  return false;
}

/* Opens what this process will fetch or write. */
static void open_images(job *j) {
  sclk_find_touched(j, sclk_rows_for(j, sclk_world.me));
  list_each (used, j->regions)
    sclk_open_bytes(j->site, used->region, &used->bytes);
}

static void divide_rows(job *j) {
  span rows = sclk_rows_for(j, sclk_world.me), interior = {rows.lo, rows.lo};
  if (j->halos.requests.count > 0 && !has_shadow(j))
    interior = sclk_find_interior(j);
  j->parts[PART_LOW] = (span){rows.lo, interior.lo};
  j->parts[PART_INTERIOR] = interior;
  j->parts[PART_HIGH] = (span){interior.hi, rows.hi};
  j->interior_step = length_of(interior) / FIRST_INTERIOR_STEP + 1;
}

bool sclk_start_job(job *j) {
  step s = {j->site, STEP_CALL, j->signature, j->rank, j->shape, .is_fused = j->is_fused};
  s.callee = j->callee;
  j->has_turn = is_collective(j);
  if (j->has_turn)
    sclk_take_turn();
  if (is_collective(j) && !sclk_agree(&s))
    return false;
  sclk_cut_job(j);
  list_each (r, j->new_regions)
    sclk_number_region(*r);
  if (is_collective(j) && sclk_world.count > 1) {
    open_images(j);
    sclk_post_exchange(j, &j->halos, false);
  }
  divide_rows(j);
  return true;
}

/* ---- Running */

static span next_of_interior(job *j) {
  span rows = j->parts[PART_INTERIOR];
  size_t end = rows.lo;
  for (; end == rows.lo; j->interior_step *= 2)
    end = sclk_between_runs(j, least(rows.lo + j->interior_step, rows.hi));
  return (span){rows.lo, end};
}

bool sclk_next_rows(job *j, span *rows) {
  span *parts = j->parts;
  if (!sclk_finish_exchange(&j->halos, is_empty(parts[PART_INTERIOR]))) {
    j->part = PART_INTERIOR;
    *rows = next_of_interior(j);
    parts[PART_INTERIOR].lo = rows->hi;
    return true;
  }
  /* With the halos here, what is left runs in as few pieces as it can. */
  parts[PART_HIGH].lo = parts[PART_INTERIOR].lo;
  parts[PART_INTERIOR].hi = parts[PART_INTERIOR].lo;
  if (parts[PART_LOW].hi == parts[PART_HIGH].lo && !is_empty(parts[PART_LOW])) {
    parts[PART_LOW].hi = parts[PART_HIGH].hi;
    parts[PART_HIGH].hi = parts[PART_HIGH].lo;
  }
  j->part = is_empty(parts[PART_LOW]) ? PART_HIGH : PART_LOW;
  *rows = parts[j->part];
  parts[j->part].hi = parts[j->part].lo;
  return !is_empty(*rows);
}

/* A shadow holds this process's rows alone, but is indexed as the whole array is. */
sclk_array sclk_target_of(job *j, job_array *a) {
  if (!a->needs_shadow)
    return a->view;
  span rows = sclk_rows_for(j, sclk_world.me);
  sclk_array part = sclk_rows_of(&a->view, rows);
  a->shadow = sclk_snapshot(j->site, &part);
  if (!a->shadow)
    abort();
  part.shape[0] = a->view.shape[0];
  part.data = a->shadow - (ptrdiff_t)rows.lo * part.stride[0];
  return part;
}

/* ---- Ending */

void sclk_deliver_rows(job *j) {
  list_each (a, j->arrays) {
    if (a->shadow) {
      sclk_array part = sclk_rows_of(&a->view, sclk_rows_for(j, sclk_world.me));
      sclk_array_write_(&part, a->shadow);
    }
  }
  if (j->is_replicated || sclk_world.count == 1)
    return;
  exchange strays = {0};
  sclk_post_exchange(j, &strays, true);
  sclk_finish_exchange(&strays, true);
  list_each (a, j->arrays)
    if (a->is_written && !a->region && a->node == NODE_DOMAIN)
      sclk_spread_rows(j, &a->view);
}

static void keep_own_part(const job *j, const job_array *a) {
  span rows = a->node == NODE_DOMAIN ? j->domain : (span){0, a->view.shape[0]};
  span_list bytes = {0};
  sclk_add_bytes(j->site, &bytes, &a->view, rows, a->region->image, true);
  list_each (s, bytes)
    sclk_move_own(a->region, *s, true);
  free(bytes.items);
}

bool sclk_end_job(job *j, bool has_faulted) {
  if (!is_collective(j) || sclk_world.count == 1)
    return !has_faulted;
  list_each (a, j->arrays)
    if (a->is_written && a->region && a->region->block && !has_faulted &&
        (j->is_replicated || a->node != NODE_DOMAIN))
      keep_own_part(j, a);
  sclk_find_touched(j, sclk_rows_for(j, sclk_world.me));
  list_each (used, j->regions)
    sclk_note_fetched(used->region, &used->bytes);
  return sclk_agree(&(step){j->site, STEP_END_CALL, .has_faulted = has_faulted});
}

/* Which process runs which rows of a job, and what those rows touch. */

#include "runtime/shared/job.h"

#include <stdlib.h>

/* ---- Cuts */

/* Whether the array's rows can be the job's, each lying in one share. */
static bool can_lead(const job *j, const job_array *a) {
  const sclk_array *view = &a->view;
  if (!a->region || a->region->block || a->node < NODE_DOMAIN || view->shape[0] != j->shape[0] ||
      view->stride[0] <= 0)
    return false;
  for (int d = 1; d < view->rank + view->item_rank; d++)
    if (view->shape[d] > 1 && labs(view->stride[d]) > view->stride[0])
      return false;
  return true;
}

/* An output's owner computes it. With no such output, an input's does. */
static const job_array *find_leader(const job *j) {
  const job_array *leader = NULL;
  list_each (a, j->arrays)
    if (can_lead(j, a) && (!leader || a->is_written > leader->is_written))
      leader = a;
  return leader;
}

static void follow_leader(job *j, const job_array *leader) {
  size_t start = (size_t)((char *)leader->view.data - leader->region->image);
  size_t stride = (size_t)leader->view.stride[0];
  for (int p = 1; p < sclk_world.count; p++) {
    size_t cut = greatest(leader->region->cuts[p], start);
    j->cuts[p] = least((cut - start + stride - 1) / stride, j->shape[0]);
  }
  j->cuts[sclk_world.count] = j->shape[0];
}

size_t sclk_between_runs(const job *j, size_t row) {
  for (size_t before = SIZE_MAX; before != row && j->domain.lo < row && row < j->domain.hi;) {
    before = row;
    list_each (block, j->blocks) {
      size_t start = greatest(row / *block * *block, j->domain.lo);
      row = start + (row - start) / RUN_LENGTH * RUN_LENGTH;
    }
  }
  return row;
}

void sclk_cut_job(job *j) {
  if (j->cuts)
    return;
  j->cuts = sclk_required(j->site, calloc((size_t)sclk_world.count + 1, sizeof *j->cuts));
  j->is_replicated |= !sclk_is_distributed(j);
  if (j->is_replicated)
    return;
  const job_array *leader = find_leader(j);
  if (leader)
    follow_leader(j, leader);
  else
    sclk_cut_evenly(j->shape[0], j->cuts);
  for (int p = 1; p < sclk_world.count; p++)
    j->cuts[p] = sclk_between_runs(j, j->cuts[p]);
}

span sclk_rows_between(const job *j, int first_process, int end_process) {
  if (j->is_replicated)
    return j->domain;
  return common_part(j->domain, (span){j->cuts[first_process], j->cuts[end_process]});
}

/* ---- What rows touch */

static void find_nodes(job *j, span rows) {
  list_each (node, j->nodes)
    node->count = 0;
  sclk_add_span(j->site, &j->nodes.items[NODE_DOMAIN], rows);
  list_each (link, j->links) {
    span_list *from = &j->nodes.items[link->from];
    sclk_tidy_spans(from);
    list_each (s, *from)
      sclk_add_mapped_rows(j->site, &j->nodes.items[link->to], &link->map, *s);
  }
}

static void add_reads(job *j, const job_array *a, span_list *bytes) {
  span all = {0, a->view.shape[0]};
  if (a->node == NODE_EVERY_ROW)
    sclk_add_bytes(j->site, bytes, &a->view, all, a->region->image, false);
  else if (a->node != NODE_NO_ROW)
    list_each (s, j->nodes.items[a->node])
      sclk_add_bytes(j->site, bytes, &a->view, common_part(*s, all), a->region->image, false);
}

/* An output is read too: what a kernel does not assign keeps its old value. */
void sclk_find_reads(job *j, span rows) {
  find_nodes(j, rows);
  list_each (used, j->regions) {
    used->bytes.count = 0;
    list_each (a, j->arrays)
      if (a->region == used->region)
        add_reads(j, a, &used->bytes);
    sclk_tidy_spans(&used->bytes);
  }
}

void sclk_find_touched(job *j, span rows) {
  sclk_find_reads(j, rows);
  list_each (used, j->regions) {
    list_each (a, j->arrays)
      if (a->region == used->region && a->node == NODE_NO_ROW)
        sclk_add_bytes(j->site, &used->bytes, &a->view, (span){0, a->view.shape[0]},
                       a->region->image, false);
    sclk_tidy_spans(&used->bytes);
  }
}

/* Listing a view's bytes exactly takes long, so rows that lie in the share are left out by halves.
 */
static void add_strays(job *j, const job_array *a, span rows, span share, span_list *bytes) {
  sclk_array part = sclk_rows_of(&a->view, rows);
  const char *start, *end, *image = a->region->image;
  sclk_span(&part, &start, &end);
  span hull = {(size_t)(start - image), (size_t)(end - image)};
  if (lies_within(hull, share))
    return;
  if (length_of(rows) == 1 || is_empty(common_part(hull, share))) {
    sclk_add_bytes(j->site, bytes, &a->view, rows, image, true);
    return;
  }
  size_t middle = rows.lo + length_of(rows) / 2;
  add_strays(j, a, (span){rows.lo, middle}, share, bytes);
  add_strays(j, a, (span){middle, rows.hi}, share, bytes);
}

void sclk_find_stray_writes(job *j, span rows, int process) {
  list_each (used, j->regions) {
    used->bytes.count = 0;
    list_each (a, j->arrays)
      if (a->region == used->region && a->is_written && a->node == NODE_DOMAIN)
        add_strays(j, a, rows, share_of(a->region, process), &used->bytes);
    sclk_tidy_spans(&used->bytes);
  }
}

/* ---- The interior */

static bool needs_no_halo(job *j, span rows) {
  sclk_find_reads(j, rows);
  list_each (used, j->regions)
    list_each (s, used->bytes)
      if (!lies_within(*s, share_of(used->region, sclk_world.me)))
        return false;
  return true;
}

span sclk_find_interior(job *j) {
  span rows = sclk_rows_for(j, sclk_world.me), interior = rows;
  size_t middle = rows.lo + length_of(rows) / 2;
  span none = {rows.lo, rows.lo};
  if (is_empty(rows) || !needs_no_halo(j, (span){middle, middle + 1}))
    return none;
  for (size_t edge = 1; !needs_no_halo(j, (span){interior.lo, middle + 1}); edge *= 2) {
    if (rows.lo + edge > middle)
      return none;
    interior.lo = sclk_between_runs(j, rows.lo + edge);
  }
  for (size_t edge = 1; !needs_no_halo(j, interior); edge *= 2)
    interior.hi =
        greatest(sclk_between_runs(j, rows.hi - least(edge, length_of(rows))), interior.lo);
  return interior;
}

/* An entry's vector code is for dense arrays of one rank, with no edges. This brings as many calls
   to that form as it can without changing a bit. */

#include "runtime/byname/byname.h"

#include <stdlib.h>

static binding *end_of(const invocation *call) {
  return call->bindings + call->info->parameter_count;
}

/* Whether the order of the elements shows in the results. */
static bool collects(const invocation *call) {
  for (const binding *b = call->bindings; b < end_of(call); b++)
    if (is_reduced(b->parameter) || b->parameter->role == SCLK_PARAMETER_MOUT)
      return true;
  return false;
}

/* ---- Transposed arrays */

static void swap_dimensions(size_t *shape, ptrdiff_t *stride, int d) {
  size_t extent = shape[d];
  shape[d] = shape[d + 1];
  shape[d + 1] = extent;
  if (stride) {
    ptrdiff_t step = stride[d];
    stride[d] = stride[d + 1];
    stride[d + 1] = step;
  }
}

/* Whether every stream that moves in both would be better walked with dimension D + 1 outside D. */
static bool is_transposed(const invocation *call, int d) {
  bool any = false;
  for (const binding *b = call->bindings; b < end_of(call); b++) {
    const ptrdiff_t *stride = b->array.stride;
    if (is_plain(b->parameter) || stride[d] == 0 || stride[d + 1] == 0)
      continue;
    if (labs(stride[d]) >= labs(stride[d + 1]))
      return false;
    any = true;
  }
  return any;
}

/* Where no element knows its place, they can be taken in the order in which they lie. */
static void undo_transposition(invocation *call) {
  const sclk_kernel_info *kernel = call->info->code_;
  if (kernel->needs_position || collects(call))
    return;
  for (const binding *b = call->bindings; b < end_of(call); b++)
    if (b->parameter->neighbour_rank)
      return;
  for (int round = 1; round < call->domain.rank; round++) {
    for (int d = 0; d + round < call->domain.rank; d++) {
      if (!is_transposed(call, d))
        continue;
      for (binding *b = call->bindings; b < end_of(call); b++)
        if (!is_plain(b->parameter))
          swap_dimensions(b->array.shape, b->array.stride, d);
      swap_dimensions(call->domain.shape, NULL, d);
      swap_dimensions(call->domain.hi, NULL, d);
    }
  }
}

/* ---- Dense arrays */

static bool is_dense(const invocation *call) {
  const sclk_kernel_info *kernel = call->info->code_;
  int rank = call->info->dense_rank_;
  if (rank == 0 || call->domain.empty || (kernel->needs_position && call->domain.rank != rank))
    return false;
  for (const binding *b = call->bindings; b < end_of(call); b++)
    if (!is_plain(b->parameter) &&
        (!sclk_array_is_dense_(&b->array) ||
         (is_reduced(b->parameter) && sclk_array_count_(&b->array) != 1)))
      return false;
  return true;
}

/* Outer dimensions are joined. A reduction keeps its rows, and so its grouping. */
static void call_dense(const invocation *call) {
  int rank = call->info->dense_rank_;
  ptrdiff_t extents[SCLK_MAX_RANK];
  for (int d = 0; d < SCLK_MAX_RANK; d++)
    extents[d] = 1;
  for (int d = 0; d < call->domain.rank; d++) {
    int place = d + rank - call->domain.rank;
    extents[place < 0 ? 0 : place] *= (ptrdiff_t)call->domain.shape[d];
  }
  sclk_call_entry(call, extents);
}

/* ---- Edges */

static bool has_edges(const invocation *call) {
  for (const binding *b = call->bindings; b < end_of(call); b++)
    if (b->given->edge != SCLK_HALO && b->parameter->neighbour_rank)
      return true;
  return false;
}

static bool reads_own_outputs(const invocation *call) {
  const sclk_kernel_info *kernel = call->info->code_;
  for (const binding *output = call->bindings; output < end_of(call); output++)
    for (int i = 0; is_written(output->parameter) && i < kernel->parameter_count; i++)
      if (sclk_sees_writes(&kernel->parameters[i], call->addresses[i], &output->array))
        return true;
  return false;
}

/* The elements that reach past no edge. Returns whether there are any. */
static bool find_interior(const invocation *call, call_domain *interior) {
  const sclk_kernel_info *kernel = call->info->code_;
  *interior = call->domain;
  for (int i = 0; i < kernel->parameter_count; i++) {
    window box;
    sclk_find_window(&kernel->parameters[i], &box);
    for (int d = 0; d < kernel->parameters[i].neighbour_rank; d++) {
      size_t extent = interior->shape[d];
      interior->lo[d] = greatest(interior->lo[d], (size_t)-box.lo[d]);
      interior->hi[d] = least(interior->hi[d], extent - least((size_t)box.hi[d], extent));
      interior->empty |= interior->lo[d] >= interior->hi[d];
    }
  }
  return !interior->empty;
}

static void call_plain(const invocation *call, call_domain part, int d, size_t lo, size_t hi) {
  part.lo[d] = lo;
  part.hi[d] = hi;
  if (lo < hi && !call->trap->code)
    sclk_call_part(&call->trap->site, call->info->code_, call->addresses, &part, NULL);
}

/* Peels a slab off each end of each dimension in turn. */
static void call_border(const invocation *call, const call_domain *interior) {
  call_domain rest = call->domain;
  for (int d = 0; d < rest.rank; d++) {
    call_plain(call, rest, d, rest.lo[d], interior->lo[d]);
    call_plain(call, rest, d, interior->hi[d], rest.hi[d]);
    rest.lo[d] = interior->lo[d];
    rest.hi[d] = interior->hi[d];
  }
}

void sclk_run_kernel(invocation *call) {
  undo_transposition(call);
  call_domain interior;
  bool is_fit = SCLK_HAVE_FFI && is_dense(call);
  if (is_fit && !has_edges(call)) {
    call_dense(call);
  } else if (is_fit && !collects(call) && !reads_own_outputs(call) &&
             find_interior(call, &interior)) {
    call_dense(call);
    call_border(call, &interior);
  } else {
    sclk_call_entry(call, NULL);
  }
}

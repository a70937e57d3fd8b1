/* Reductions, in the one grouping that fused code also follows.

   Each row of a block is cut into runs of RUN_LENGTH elements, counted from the first that the call
   runs on. A run's whole groups of LANES elements are folded lane by lane; the upper half of the
   lanes is folded into the lower until one is left; then the run's other elements are folded into
   that, in order. The runs' values are folded into the total in row-major order. So rows, and runs
   of a long row, can be shared out among threads or machines without changing a bit.

   A function may not be commuted, so its runs have no lanes. */

#include "runtime/call.h"

#include <stdalign.h>
#include <string.h>

enum {
  LANES = 32,
  SIDE_BY_SIDE_BYTES = 2048
};

size_t sclk_reducer_bytes(const sclk_array *result) {
  size_t blocks = sclk_array_count_(result);
  return (LANES + blocks) * sclk_element_size(result) + blocks * sizeof(bool);
}

static void fill(const reducer *r, char *elements, size_t count, const void *value) {
  sclk_fill_elements(elements, count, r->element_size, value);
}

void sclk_reducer_start(reducer *r, const sclk_parameter *parameter, const sclk_array *result,
                        const call_domain *domain, char *memory) {
  sclk_reducer_start_at(r, parameter, result, domain, memory, NULL);
}

void sclk_reducer_start_at(reducer *r, const sclk_parameter *parameter, const sclk_array *result,
                           const call_domain *domain, char *memory, char *totals) {
  *r = (reducer){.parameter = parameter, .result = result, .domain = domain};
  r->element_size = sclk_element_size(result);
  r->block_count = sclk_array_count_(result);
  for (int d = 0; d < domain->rank; d++)
    r->block[d] = r->block_count > 1 ? domain->shape[d] / result->shape[d] : domain->shape[d];
  r->lanes = memory;
  memory += LANES * r->element_size;
  r->totals = totals ? totals : memory;
  r->has_total = (bool *)(totals ? memory : memory + r->block_count * r->element_size);

  const void *start = parameter->role == SCLK_ROLE_REDUCE_ ? parameter->empty : parameter->identity;
  memset(r->has_total, start != NULL, r->block_count);
  if (start)
    fill(r, r->totals, r->block_count, start);
}

/* Folds VALUE into *TOTAL, or makes it the first. */
static void fold_one(const reducer *r, char *total, bool *has_total, const char *value) {
  if (*has_total)
    r->parameter->fold(1, total, value);
  else
    memcpy(total, value, r->element_size);
  *has_total = true;
}

/* How many of the run's elements go through the lanes. */
static size_t lane_part(const reducer *r) {
  return r->parameter->identity ? r->run_length / LANES * LANES : 0;
}

static void start_run(reducer *r, size_t column) {
  int last = r->domain->rank - 1;
  size_t block_end = (column / r->block[last] + 1) * r->block[last];
  r->run_length = least(least(block_end, r->domain->hi[last]) - column, RUN_LENGTH);
  r->run_done = 0;
  r->has_run_value = r->parameter->identity != NULL;
  if (r->has_run_value)
    fill(r, r->lanes, lane_part(r) ? LANES : 1, r->parameter->identity);
}

static size_t block_at(const reducer *r, const size_t *index, size_t column) {
  size_t block = 0;
  for (int d = 0; r->block_count > 1 && d < r->domain->rank; d++)
    block =
        block * r->result->shape[d] + (d == r->domain->rank - 1 ? column : index[d]) / r->block[d];
  return block;
}

void sclk_reducer_add_run(const reducer *r, size_t block, const char *value) {
  if (!r->log) {
    fold_one(r, r->totals + block * r->element_size, &r->has_total[block], value);
    return;
  }
  sclk_append_(&r->log[0], value);
  if (r->block_count > 1)
    sclk_append_(&r->log[1], &block);
}

static void finish_run(reducer *r, const size_t *index, size_t column) {
  if (r->has_run_value)
    sclk_reducer_add_run(r, block_at(r, index, column), r->lanes);
}

/* Folds in some of the COUNT values, all within one group of lanes. Returns how many. */
static size_t add_to_lanes(reducer *r, size_t count, const char *values) {
  size_t lane = r->run_done % LANES;
  count = least(count, LANES - lane);
  r->parameter->fold(count, r->lanes + lane * r->element_size, values);
  if (r->run_done + count == lane_part(r))
    for (size_t half = LANES / 2; half > 0; half /= 2)
      r->parameter->fold(half, r->lanes, r->lanes + half * r->element_size);
  return count;
}

/* Folds the runs of as many narrow blocks as lie whole among the COUNT values, side by side.
   Returns how many values that took. */
static size_t add_narrow_blocks(reducer *r, const size_t *index, size_t column, size_t count,
                                const char *values) {
  size_t width = r->block[r->domain->rank - 1], size = r->element_size;
  if (!r->parameter->identity || r->log || width >= LANES || column % width != 0)
    return 0;
  size_t blocks = least(count / width, SIDE_BY_SIDE_BYTES / greatest(size, 1));
  if (blocks < 2)
    return 0;
  alignas(BUFFER_ALIGNMENT) char runs[SIDE_BY_SIDE_BYTES], next[SIDE_BY_SIDE_BYTES];
  fill(r, runs, blocks, r->parameter->identity);
  for (size_t j = 0; j < width; j++) {
    sclk_copy_block(1, &blocks, size, next, &(ptrdiff_t){(ptrdiff_t)size}, values + j * size,
                    &(ptrdiff_t){(ptrdiff_t)(width * size)});
    r->parameter->fold(blocks, runs, next);
  }
  r->parameter->fold(blocks, r->totals + block_at(r, index, column) * size, runs);
  return blocks * width;
}

/* Folds in some of the COUNT values, all within the current run. Returns how many. */
static size_t add_to_run(reducer *r, size_t count, const char *values, const unsigned char *flags) {
  if (r->run_done < lane_part(r))
    return add_to_lanes(r, count, values);
  if (r->fold_in_order && r->has_run_value) {
    count = least(count, r->run_length - r->run_done);
    r->fold_in_order(count, r->lanes, values, flags);
    return count;
  }
  if (r->parameter->identity || *flags)
    fold_one(r, r->lanes, &r->has_run_value, values);
  return 1;
}

void sclk_reducer_add(reducer *r, const size_t *index, size_t count, const char *values,
                      const unsigned char *flags) {
  size_t column = index[r->domain->rank - 1];
  if (r->parameter->identity && r->block[r->domain->rank - 1] == 1 && !r->log) {
    /* Each element is a run, and neighbours belong to neighbouring blocks. */
    r->parameter->fold(count, r->totals + block_at(r, index, column) * r->element_size, values);
    return;
  }
  for (size_t i = 0, taken; i < count; i += taken) {
    const char *value = values + i * r->element_size;
    if (r->run_done == r->run_length) {
      taken = add_narrow_blocks(r, index, column + i, count - i, value);
      if (taken > 0)
        continue;
      start_run(r, column + i);
    }
    taken = add_to_run(r, count - i, value, r->parameter->identity ? NULL : flags + i);
    r->run_done += taken;
    if (r->run_done == r->run_length)
      finish_run(r, index, column + i);
  }
}

bool sclk_reducer_check(const sclk_site *site, const sclk_kernel_info *kernel, const reducer *r) {
  if (r->parameter->role == SCLK_ROLE_ACCUMULATE_ || !memchr(r->has_total, 0, r->block_count))
    return true;
  sclk_fault_(site, SCLK_ERROR_EMPTY,
              "'%s' reduces '%s' by a function, and an empty stream gives it no first element",
              kernel->name, r->parameter->name);
  return false;
}

void sclk_reducer_finish(const reducer *r) {
  const sclk_array *result = r->result;
  if (r->parameter->role == SCLK_ROLE_REDUCE_) {
    if (r->totals != result->data)
      sclk_array_write_(result, r->totals);
    return;
  }
  if (r->parameter->identity && sclk_array_is_dense_(result)) {
    r->parameter->fold(r->block_count, result->data, r->totals);
    return;
  }
  size_t index[SCLK_MAX_RANK] = {0};
  for (size_t block = 0; block < r->block_count; block++) {
    char *element = sclk_element_at(result, index);
    if (r->has_total[block]) {
      sclk_read_elements(result, element, 0, 1, r->lanes, 0);
      r->parameter->fold(1, r->lanes, r->totals + block * r->element_size);
      sclk_write_elements(result, element, 0, 1, r->lanes, 0);
    }
    sclk_next_index(result->rank, index, NULL, result->shape);
  }
}

/* Reductions, in the one grouping that fused code also follows.

   Each row of a block is cut into runs of RUN_LENGTH elements, counted from the first that the call
   runs on. A run's whole groups of LANES elements are folded lane by lane; the upper half of the
   lanes is folded into the lower until one is left; then the run's other elements are folded into
   that, in order. The runs' values are folded into the total in row-major order. So rows, and runs
   of a long row, can be shared out among threads or machines without changing a bit.

   A function may not be commuted, so its runs have no lanes. */

#include "runtime/call.h"

#include <string.h>

enum {
  LANES = 32
};

size_t sclk_reducer_bytes(const sclk_array *result) {
  size_t blocks = sclk_array_count_(result);
  return (LANES + blocks) * sclk_element_size(result) + blocks * sizeof(bool);
}

static void fill(const reducer *r, char *elements, size_t count, const void *value) {
  for (size_t i = 0; i < count; i++)
    memcpy(elements + i * r->element_size, value, r->element_size);
}

void sclk_reducer_start(reducer *r, const sclk_parameter *parameter, const sclk_array *result,
                        const call_domain *domain, char *memory) {
  *r = (reducer){.parameter = parameter, .result = result, .domain = domain};
  r->element_size = sclk_element_size(result);
  r->block_count = sclk_array_count_(result);
  for (int d = 0; d < domain->rank; d++)
    r->block[d] = r->block_count > 1 ? domain->shape[d] / result->shape[d] : domain->shape[d];
  r->lanes = memory;
  r->totals = r->lanes + LANES * r->element_size;
  r->has_total = (bool *)(r->totals + r->block_count * r->element_size);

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

static void finish_run(reducer *r, const size_t *index, size_t column) {
  size_t block = block_at(r, index, column);
  if (r->has_run_value && r->log) {
    sclk_append_(&r->log[0], r->lanes);
    if (r->block_count > 1)
      sclk_append_(&r->log[1], &block);
  } else if (r->has_run_value) {
    fold_one(r, r->totals + block * r->element_size, &r->has_total[block], r->lanes);
  }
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

void sclk_reducer_add(reducer *r, const size_t *index, size_t count, const char *values,
                      const unsigned char *flags) {
  size_t column = index[r->domain->rank - 1];
  if (r->parameter->identity && r->block[r->domain->rank - 1] == 1 && !r->log) {
    /* Each element is a run, and neighbours belong to neighbouring blocks. */
    r->parameter->fold(count, r->totals + block_at(r, index, column) * r->element_size, values);
    return;
  }
  for (size_t i = 0, taken; i < count; i += taken) {
    if (r->run_done == r->run_length)
      start_run(r, column + i);
    const char *value = values + i * r->element_size;
    taken = 1;
    if (r->run_done < lane_part(r))
      taken = add_to_lanes(r, count - i, value);
    else if (r->parameter->identity || flags[i])
      fold_one(r, r->lanes, &r->has_run_value, value);
    r->run_done += taken;
    if (r->run_done == r->run_length)
      finish_run(r, index, column + i);
  }
}

bool sclk_reducer_complete(const reducer *r) {
  return r->parameter->role == SCLK_ROLE_ACCUMULATE_ || !memchr(r->has_total, 0, r->block_count);
}

void sclk_reducer_finish(const reducer *r) {
  const sclk_array *result = r->result;
  if (r->parameter->role == SCLK_ROLE_REDUCE_) {
    sclk_array_write_(result, r->totals);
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

/* Runs each generated nest on many sizes and layouts, and prints a hash of all that it wrote.
   With the argument "ordinary" no size is tiny and nothing overlaps; without it, all can happen. */

#include "testsuite/campaigns/harness.h"
#include "testsuite/lib/bits.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_AREAS = 32,
  SLACK = 40, /* items by which an array may be shifted */
  ORDINARY_RUNS = 3,
  ODD_RUNS = 14
};

struct area {
  char *start;
  size_t bytes;
  size_t item_size; /* 0 if no other array may share it */
  bool is_result;
  bool is_allocated;
};

static struct {
  enum scalars scalars;
  struct sizes sizes;
  bool overlaps;
  uint64_t random;
  uint64_t hash;
  struct area areas[MAX_AREAS];
  int area_count;
} run;

static int below(int bound) {
  return (int)(next_random(&run.random) % (unsigned)bound);
}

static void fill(void *start, size_t bytes) {
  uint64_t seed = next_random(&run.random);
  if (run.scalars == FLOATS)
    fill_floats(start, bytes / sizeof(float), seed);
  else if (run.scalars == DOUBLES)
    fill_doubles(start, bytes / sizeof(double), seed);
  else if (run.scalars == INTS)
    fill_ints(start, bytes / sizeof(int), seed);
  else
    fill_bytes(start, bytes, seed);
}

void keep_number(long number) {
  run.hash = (run.hash ^ (uint64_t)number) * 0x9e3779b97f4a7c15ULL;
  run.hash ^= run.hash >> 32;
}

/* All NaNs count as one, since their signs and payloads are left open. */
void keep_value(const void *value, size_t bytes) {
  size_t step = run.scalars == FLOATS ? sizeof(float) : sizeof(double);
  for (size_t at = 0; at < bytes; at += step) {
    union {
      long number;
      float single;
      double wide;
    } item = {0};
    memcpy(&item, (const char *)value + at, MIN(step, bytes - at));
    bool is_nan =
        run.scalars == FLOATS ? isnan(item.single) : run.scalars == DOUBLES && isnan(item.wide);
    keep_number(is_nan ? -1 : item.number);
  }
}

static char *new_area(size_t bytes, size_t item_size, bool is_result) {
  char *start = malloc(bytes);
  if (!start || run.area_count == MAX_AREAS)
    abort();
  run.areas[run.area_count++] = (struct area){start, bytes, item_size, is_result, true};
  if (is_result)
    fill(start, bytes);
  return start;
}

void *new_array(size_t count, size_t size) {
  size_t shift = (size_t)below(below(2) ? 3 : SLACK) * size;
  size_t bytes = (count + SLACK) * size;
  for (int i = 0; run.overlaps && i < run.area_count; i++)
    if (run.areas[i].item_size == size && run.areas[i].bytes >= bytes && below(3) > 0)
      return run.areas[i].start + shift;
  return new_area(bytes, size, true) + shift;
}

void adopt_array(void *array, size_t bytes) {
  run.areas[run.area_count++] = (struct area){array, bytes, 0, true, false};
  fill(array, bytes);
}

void *new_rows(size_t size) {
  int extent = run.sizes.extent;
  char *data = new_array((size_t)extent * extent, size);
  void **rows = (void **)new_area(extent * sizeof *rows, 0, false);
  bool shared = run.overlaps && below(2);
  for (int i = 0; i < extent; i++) {
    int other = below(i + 1);
    rows[i] = data + (shared ? below(extent * (extent - 1)) / 2 : i * extent) * size;
    void *swapped = rows[other];
    rows[other] = rows[i];
    rows[i] = swapped;
  }
  return rows;
}

const int *new_subscripts(void) {
  int extent = run.sizes.extent;
  int *subscripts = (int *)new_area(extent * sizeof *subscripts, 0, false);
  for (int i = 0; i < extent; i++)
    subscripts[i] = below(below(2) ? 3 : extent);
  return subscripts;
}

void hide(void *object) {
  (void)object;
}

static int choose_size(const struct nest *nest, bool ordinary, int round) {
  if (round == 0)
    return nest->max_size - below(nest->max_size / 3);
  int bound = MIN(nest->max_size, 40);
  return ordinary ? 5 + below(bound - 4) : below(below(2) ? 4 : bound);
}

static void run_once(const struct nest *nest, bool ordinary, int round) {
  struct sizes *sizes = &run.sizes;
  sizes->n = choose_size(nest, ordinary, round);
  sizes->m = choose_size(nest, ordinary, round);
  sizes->k = choose_size(nest, ordinary, round);
  sizes->extent = 2 * MAX(sizes->n, MAX(sizes->m, sizes->k)) + 12;
  sizes->ld = sizes->extent;
  run.overlaps = !ordinary && round % 3 == 1;
  if (!ordinary && round % 3 == 2)
    sizes->ld = below(2) ? below(sizes->extent) : sizes->m + below(3);
  nest->run(sizes);
  for (; run.area_count > 0; run.area_count--) {
    const struct area *area = &run.areas[run.area_count - 1];
    if (area->is_result)
      keep_value(area->start, area->bytes);
    if (area->is_allocated)
      free(area->start);
  }
}

int main(int argc, char **argv) {
  bool ordinary = argc > 1 && strcmp(argv[1], "ordinary") == 0;
  for (const struct nest *nest = nests; nest->run; nest++) {
    run.scalars = nest->scalars;
    run.random = (uint64_t)nest->seed * 2 + ordinary;
    run.hash = 0;
    for (int round = 0; round < (ordinary ? ORDINARY_RUNS : ODD_RUNS); round++)
      run_once(nest, ordinary, ordinary ? round : round + 1);
    printf("%d %016llx\n", nest->seed, (unsigned long long)run.hash);
  }
  return 0;
}

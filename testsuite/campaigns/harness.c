/* Runs each generated nest, in the way that its one argument names.
     ordinary  No size is tiny and nothing overlaps. Prints a hash of all that each nest wrote.
     odd       The same, with tiny sizes, overlaps and short rows.
     fenced    Prints how far each nest reaches towards each end of each array, which it finds by
               moving an inaccessible page in. */

#include "testsuite/campaigns/harness.h"
#include "testsuite/lib/bits.h"

#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  MAX_AREAS = 32,
  SLACK = 40, /* items by which an array may be shifted */
  ORDINARY_RUNS = 3,
  ODD_RUNS = 14,
  FENCED_SIZE = 32,
  FENCED_BYTES = 1 << 22 /* on each side of the fence */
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
  int array_count;
} run;

static struct {
  int array;       /* which of the run's arrays has it, from 1; or 0 */
  bool from_end;   /* whether the accessible bytes are the array's last, or its first */
  size_t room;     /* how many they are */
  size_t bytes;    /* of the array, once it has been made */
  char *boundary;  /* between two parts of a mapping */
  sigjmp_buf back; /* from a fault */
} fence;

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

static void *new_fenced_array(size_t bytes) {
  fence.bytes = bytes;
  size_t room = MIN(fence.room, bytes);
  char *array = fence.boundary - (fence.from_end ? bytes - room : room);
  fill(array, bytes);
  mprotect(fence.from_end ? fence.boundary - FENCED_BYTES : fence.boundary, FENCED_BYTES,
           PROT_NONE);
  return array;
}

void *new_array(size_t count, size_t size) {
  if (++run.array_count == fence.array)
    return new_fenced_array(count * size);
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

static void choose_sizes(int least, int bound) {
  struct sizes *sizes = &run.sizes;
  sizes->n = least + below(bound - least);
  sizes->m = least + below(bound - least);
  sizes->k = least + below(bound - least);
  sizes->extent = 2 * MAX(sizes->n, MAX(sizes->m, sizes->k)) + 12;
  sizes->ld = sizes->extent;
  sizes->step = 1 + below(3);
  sizes->origin = below(20) - 10;
}

static void release_areas(bool keep) {
  for (; run.area_count > 0; run.area_count--) {
    const struct area *area = &run.areas[run.area_count - 1];
    if (keep && area->is_result)
      keep_value(area->start, area->bytes);
    if (area->is_allocated)
      free(area->start);
  }
  run.array_count = 0;
}

static void run_ordinary(const struct nest *nest) {
  for (int round = 0; round < ORDINARY_RUNS; round++) {
    if (round == 0)
      choose_sizes(nest->max_size * 2 / 3, nest->max_size + 1);
    else
      choose_sizes(5, MIN(nest->max_size, 40));
    nest->run(&run.sizes);
    release_areas(true);
  }
  printf(" %llu", (unsigned long long)run.hash);
}

static void run_odd(const struct nest *nest) {
  struct sizes *sizes = &run.sizes;
  for (int round = 0; round < ODD_RUNS; round++) {
    choose_sizes(0, below(2) ? 4 : MIN(nest->max_size, 40));
    if (below(4) == 0)
      *(below(2) ? &sizes->n : &sizes->m) = below(2);
    run.overlaps = round % 3 == 0;
    if (round % 3 == 1)
      sizes->ld = below(2) ? below(sizes->extent) : sizes->m + below(3);
    if (below(2))
      sizes->origin = below(2) ? INT32_MAX - sizes->extent / 2 : INT32_MIN + 1;
    nest->run(sizes);
    release_areas(true);
  }
  printf(" %llu", (unsigned long long)run.hash);
}

static void on_fault(int signal_number) {
  siglongjmp(fence.back, signal_number);
}

static bool stays_within(const struct nest *nest, size_t room) {
  uint64_t random = run.random;
  fence.room = room;
  bool faulted = sigsetjmp(fence.back, 1) != 0;
  if (!faulted)
    nest->run(&run.sizes);
  mprotect(fence.boundary - FENCED_BYTES, 2 * (size_t)FENCED_BYTES, PROT_READ | PROT_WRITE);
  release_areas(false);
  run.random = random;
  return !faulted;
}

/* Prints the least room that the nest needs, in steps that keep the array aligned and split no
   complex number, of which GCC may load half. Returns false if it has no such array. */
static bool measure_reach(const struct nest *nest) {
  size_t step = (size_t)nest->parts * (run.scalars == FLOATS || run.scalars == INTS ? 4 : 8);
  fence.bytes = 0;
  if (!stays_within(nest, SIZE_MAX))
    abort();
  size_t low = 0;
  size_t high = fence.bytes % step == 0 ? fence.bytes / step : 0;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (stays_within(nest, middle * step))
      high = middle;
    else
      low = middle + 1;
  }
  printf(" %zu", low * step);
  return fence.bytes > 0;
}

static void run_fenced(const struct nest *nest) {
  char *mapping = mmap(NULL, 2 * (size_t)FENCED_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fence.boundary = mapping + FENCED_BYTES;
  signal(SIGSEGV, on_fault);
  bool exists = true;
  for (fence.array = 1; exists; fence.array++)
    for (int side = 0; side < 2; side++) {
      fence.from_end = side;
      choose_sizes(0, below(2) ? 4 : MIN(nest->max_size, FENCED_SIZE));
      exists = measure_reach(nest);
    }
  munmap(mapping, 2 * (size_t)FENCED_BYTES);
}

int main(int argc, char **argv) {
  const char *way = argc > 1 ? argv[1] : "odd";
  for (const struct nest *nest = nests; nest->run; nest++) {
    run.scalars = nest->scalars;
    run.random = (uint64_t)nest->seed;
    run.hash = 0;
    printf("%d", nest->seed);
    if (strcmp(way, "ordinary") == 0)
      run_ordinary(nest);
    else if (strcmp(way, "fenced") == 0)
      run_fenced(nest);
    else
      run_odd(nest);
    printf("\n");
  }
  return 0;
}

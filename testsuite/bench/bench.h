/* What every benchmark is made of: sizes, data, a timing loop and a report.

     int n = bench_size(20, 200, 2000);
     double *x = bench_doubles(n, BENCH_INPUT), *y = bench_doubles(n, BENCH_OUTPUT);
     while (bench_repeat())
       twice(n, x, y);
     return bench_report();

   The results go to stdout, and are the same in every run. The measurements go to stderr.  */

#ifndef STREAMCLK_TESTSUITE_BENCH_H
#define STREAMCLK_TESTSUITE_BENCH_H

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "testsuite/lib/bits.h"

/* Keeps a function apart from its caller, so that it knows neither its sizes nor its pointers. */
#define BENCH_KERNEL __attribute__((noinline))

/* An output is put back as it was before each repetition, and is part of the results. */
typedef enum {
  BENCH_INPUT,
  BENCH_OUTPUT
} bench_role;

typedef enum {
  BENCH_DOUBLES,
  BENCH_FLOATS,
  BENCH_BYTES
} bench_content;

typedef struct {
  void *data;
  void *initial;
  size_t bytes;
  bench_content content;
} bench_output;

enum {
  BENCH_MAX_OUTPUTS = 32
};

static struct {
  bench_output outputs[BENCH_MAX_OUTPUTS];
  int output_count;
  uint64_t seed;
  long repetitions;
  double first_start, wall_start, cpu_start, best;
  long kib_before;
} bench;

/* ---- Sizes */

static inline bool bench_size_is(const char *name) {
  const char *chosen = getenv("BENCH_SIZE");
  return strcmp(chosen ? chosen : "large", name) == 0;
}

/* Returns the value that BENCH_SIZE chooses. For numbers of steps and the like. */
static inline int bench_count(int small, int medium, int large) {
  volatile int unknown = bench_size_is("small") ? small : bench_size_is("medium") ? medium : large;
  return unknown;
}

/* The same for an extent, which under BENCH_SIZE=pow2 is the power of two nearest to LARGE. */
static inline int bench_size(int small, int medium, int large) {
  int size = bench_count(small, medium, large);
  return bench_size_is("pow2") ? 1 << lround(log2(size)) : size;
}

/* For the one extent that BENCH_SIZE=tenfold makes ten times the large one. */
static inline int bench_grown(int size) {
  return bench_size_is("tenfold") ? 10 * size : size;
}

/* ---- Data. Each array has its own random contents, which may be changed until timing starts. */

/* Makes memory that the benchmark has allocated itself an output. */
static inline void bench_add_output(void *data, size_t bytes, bench_content content) {
  if (bench.output_count == BENCH_MAX_OUTPUTS)
    abort();
  bench.outputs[bench.output_count++] = (bench_output){data, NULL, bytes, content};
}

static inline void *bench_allocate(size_t bytes, bench_content content, bench_role role) {
  void *data = malloc(bytes + 1);
  if (!data)
    abort();
  if (role == BENCH_OUTPUT)
    bench_add_output(data, bytes, content);
  return data;
}

/* COUNT values in [-1, 1). */
static inline void *bench_doubles(size_t count, bench_role role) {
  double *values = bench_allocate(count * sizeof *values, BENCH_DOUBLES, role);
  fill_doubles(values, count, ++bench.seed);
  return values;
}

static inline void *bench_floats(size_t count, bench_role role) {
  float *values = bench_allocate(count * sizeof *values, BENCH_FLOATS, role);
  fill_floats(values, count, ++bench.seed);
  return values;
}

/* COUNT values from 0 to LIMIT - 1. */
static inline void *bench_ints(size_t count, int limit, bench_role role) {
  int *values = bench_allocate(count * sizeof *values, BENCH_BYTES, role);
  uint64_t state = ++bench.seed;
  for (size_t i = 0; i < count; i++)
    values[i] = (int)(next_random(&state) % limit);
  return values;
}

static inline void *bench_bytes(size_t count, bench_role role) {
  void *bytes = bench_allocate(count, BENCH_BYTES, role);
  fill_bytes(bytes, count, ++bench.seed);
  return bytes;
}

/* ---- Timing */

static inline double bench_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The most memory that the process has had resident so far, or 0 where that is not known. */
static inline long bench_peak_kib(void) {
  FILE *status = fopen("/proc/self/status", "r");
  if (!status)
    return 0;
  long kib = 0;
  for (char line[256]; fgets(line, sizeof line, status);)
    if (strncmp(line, "VmHWM:", 6) == 0)
      kib = strtol(line + 6, NULL, 10);
  fclose(status);
  return kib;
}

static inline void bench_begin(void) {
  for (bench_output *output = bench.outputs; output < bench.outputs + bench.output_count;
       output++) {
    output->initial = bench_allocate(output->bytes, output->content, BENCH_INPUT);
    memcpy(output->initial, output->data, output->bytes);
  }
  bench.best = INFINITY;
  bench.kib_before = bench_peak_kib();
  bench.first_start = bench_clock(CLOCK_MONOTONIC);
}

/* Repetitions go on for 0.1 s, or 2000 times. The first may pay for warming up, so it stands alone
   only if it was long. */
static inline bool bench_has_enough(double elapsed) {
  long done = bench.repetitions - 1;
  return elapsed > (done == 1 ? 3 : 0.1) || done == 2000;
}

/* Ends the repetition under way, and returns whether to make another. */
static inline bool bench_repeat(void) {
  double now = bench_clock(CLOCK_MONOTONIC);
  if (bench.repetitions++ == 0) {
    bench_begin();
  } else {
    /* Wall time is the smaller with threads, and CPU time when other programs took the core. */
    double cpu = bench_clock(CLOCK_PROCESS_CPUTIME_ID) - bench.cpu_start;
    bench.best = fmin(bench.best, fmin(now - bench.wall_start, cpu > 0 ? cpu : INFINITY));
    if (bench_has_enough(now - bench.first_start))
      return false;
    for (int i = 0; i < bench.output_count; i++)
      memcpy(bench.outputs[i].data, bench.outputs[i].initial, bench.outputs[i].bytes);
  }
  bench.cpu_start = bench_clock(CLOCK_PROCESS_CPUTIME_ID);
  bench.wall_start = bench_clock(CLOCK_MONOTONIC);
  return true;
}

/* ---- The report */

/* Says that one repetition does AMOUNT of UNIT, such as "FLOP" or "B", so that a rate is shown. */
static inline void bench_work(double amount, const char *unit) {
  fprintf(stderr, "work: %g %s\n", amount, unit);
}

/* A weighted sum of magnitudes, for comparing results that may be rounded differently. */
static inline double bench_magnitude(const bench_output *output) {
  double sum = 0;
  if (output->content == BENCH_DOUBLES)
    for (size_t i = 0; i < output->bytes / sizeof(double); i++)
      sum += fabs(((const double *)output->data)[i]) * (double)(1 + i % 7);
  else if (output->content == BENCH_FLOATS)
    for (size_t i = 0; i < output->bytes / sizeof(float); i++)
      sum += fabsf(((const float *)output->data)[i]) * (double)(1 + i % 7);
  else
    sum = (double)(hash_bytes(output->data, output->bytes) % 1000003);
  return sum;
}

/* Prints the results and the measurements. Returns what main should. */
static inline int bench_report(void) {
  fprintf(stderr, "time: %.9f s\nmemory: %ld KiB\n", bench.best,
          bench_peak_kib() - bench.kib_before);
  bool finite = true;
  for (bench_output *output = bench.outputs; output < bench.outputs + bench.output_count;
       output++) {
    double magnitude = bench_magnitude(output);
    printf("%016llx %.17g\n", (unsigned long long)hash_bytes(output->data, output->bytes),
           magnitude);
    finite = finite && isfinite(magnitude);
  }
  if (!finite)
    fputs("a result is not finite, so it would match whatever went wrong\n", stderr);
  return !finite || bench.output_count == 0;
}

#endif

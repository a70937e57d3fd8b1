/* A histogram of 16 Mi floats: a kernel finds each one's bin, and a scatter counts them. */
/* bench-growth: large tenfold */

#include "testsuite/bench/bench.h"

enum {
  BINS = 256
};

#define BIN(v) ((int)(((v) + 1) * (BINS / 2.01F)))

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void to_bin(sclk_stream float v, sclk_out int bin) {
  bin = BIN(v);
}

BENCH_KERNEL void count(int n, const float x[n], int counts[BINS]) {
  sclk_stream int bins[];
  to_bin(x, bins);
  sclk_scatter(counts, bins, 1, SCLK_ADD);
}
#else
BENCH_KERNEL void count(int n, const float x[n], int counts[BINS]) {
  /* Kept between calls, so that only the first pays for its pages. */
  static int *bins;
  if (!bins)
    bins = malloc(sizeof(int[n]));
  for (int i = 0; i < n; i++)
    bins[i] = BIN(x[i]);
  for (int i = 0; i < n; i++)
    counts[bins[i]]++;
}
#endif

int main(void) {
  int n = bench_grown(bench_size(100, 1 << 20, 1 << 24));
  float *x = bench_floats(n, BENCH_INPUT);
  int *counts = bench_ints(BINS, 1, BENCH_OUTPUT);
  while (bench_repeat())
    count(n, x, counts);
  bench_work(n, "element");
  return bench_report();
}

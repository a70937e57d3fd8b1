/* The cheapest downward path to each pixel, as seam carving computes it. */

#include "testsuite/bench/bench.h"

static inline int smaller(int a, int b) {
  return a < b ? a : b;
}

BENCH_KERNEL void accumulate(int n, int m, const int *energy, int *cost) {
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++) {
      int best = cost[(i - 1) * m + j];
      if (j > 0)
        best = smaller(best, cost[(i - 1) * m + j - 1]);
      if (j < m - 1)
        best = smaller(best, cost[(i - 1) * m + j + 1]);
      cost[i * m + j] = energy[i * m + j] + best;
    }
}

int main(void) {
  int n = bench_size(14, 300, 3000), m = bench_size(21, 400, 4000);
  int *energy = bench_ints(n * m, 256, BENCH_INPUT), *cost = bench_ints(n * m, 256, BENCH_OUTPUT);
  while (bench_repeat())
    accumulate(n, m, energy, cost);
  bench_work((double)n * m, "cell");
  return bench_report();
}

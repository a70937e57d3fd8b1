/* The cheapest way to bracket each run of a chain of matrices, by growing length. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void bracket(int n, const double *extent, double *cost) {
#pragma streamclk kernel
  for (int length = 1; length < n; length++)
    for (int i = 0; i + length < n; i++) {
      int j = i + length;
      double best = INFINITY;
      for (int k = i; k < j; k++) {
        double split =
            cost[i * n + k] + cost[(k + 1) * n + j] + extent[i] * extent[k + 1] * extent[j + 1];
        if (split < best)
          best = split;
      }
      cost[i * n + j] = best;
    }
}

int main(void) {
  int n = bench_size(16, 220, 1200);
  double *extent = bench_doubles(n + 1, BENCH_INPUT), *cost = bench_doubles(n * n, BENCH_OUTPUT);
  for (int i = 0; i <= n; i++)
    extent[i] = floor(50 * extent[i]) + 60;
  memset(cost, 0, sizeof(double) * n * n);
  while (bench_repeat())
    bracket(n, extent, cost);
  bench_work((double)n * n * n / 6, "step");
  return bench_report();
}

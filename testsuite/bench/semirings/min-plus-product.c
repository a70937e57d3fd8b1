/* The product of two matrices of costs, with min for sum and sum for product. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void combine(int n, float a[n][n], float b[n][n], float c[n][n]) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float best = INFINITY;
      for (int k = 0; k < n; k++) {
        float cost = a[i][k] + b[k][j];
        best = cost < best ? cost : best;
      }
      c[i][j] = best;
    }
}

int main(void) {
  int n = bench_size(13, 200, 900);
  void *a = bench_floats(n * n, BENCH_INPUT), *b = bench_floats(n * n, BENCH_INPUT),
       *c = bench_floats(n * n, BENCH_OUTPUT);
  while (bench_repeat())
    combine(n, a, b, c);
  bench_work((double)n * n * n, "step");
  return bench_report();
}

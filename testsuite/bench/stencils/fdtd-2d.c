/* Maxwell's equations for a transverse magnetic wave, on Yee's staggered grid. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void propagate(int steps, int n, int m, double c, double *ez, double *hx, double *hy) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m - 1; j++)
        hx[i * m + j] -= c * (ez[i * m + j + 1] - ez[i * m + j]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < m; j++)
        hy[i * m + j] += c * (ez[(i + 1) * m + j] - ez[i * m + j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        ez[i * m + j] +=
            c * (hy[i * m + j] - hy[(i - 1) * m + j] - hx[i * m + j] + hx[i * m + j - 1]);
  }
}

int main(void) {
  int steps = bench_count(3, 30, 40), n = bench_size(13, 170, 2200), m = bench_size(16, 190, 2400);
  double *ez = bench_doubles(n * m, BENCH_OUTPUT), *hx = bench_doubles(n * m, BENCH_OUTPUT),
         *hy = bench_doubles(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    propagate(steps, n, m, 0.5, ez, hx, hy);
  bench_work((double)steps * n * m, "cell");
  return bench_report();
}

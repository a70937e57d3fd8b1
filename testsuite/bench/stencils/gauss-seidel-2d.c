/* Gauss-Seidel sweeps for Poisson's equation, in place. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void sweep(int steps, int n, const double *f, double *u) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i * n + j] = 0.25 * (u[(i - 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1] +
                               u[(i + 1) * n + j] - f[i * n + j]);
}

int main(void) {
  int steps = bench_count(3, 20, 30), n = bench_size(15, 200, 1800);
  double *f = bench_doubles(n * n, BENCH_INPUT), *u = bench_doubles(n * n, BENCH_OUTPUT);
  while (bench_repeat())
    sweep(steps, n, f, u);
  bench_work((double)steps * n * n, "cell");
  return bench_report();
}

/* Upwind advection on a torus, with the wrap written as a choice of index. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void advect(int steps, int n, int m, double cx, double cy, double *u, double *next) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++) {
        int north = i == 0 ? n - 1 : i - 1, west = j == 0 ? m - 1 : j - 1;
        double here = u[i * m + j];
        next[i * m + j] = here - cx * (here - u[i * m + west]) - cy * (here - u[north * m + j]);
      }
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        u[i * m + j] = next[i * m + j];
  }
}

int main(void) {
  int steps = bench_count(3, 30, 30), n = bench_size(13, 180, 2300), m = bench_size(16, 200, 2500);
  double *u = bench_doubles(n * m, BENCH_OUTPUT), *next = bench_doubles(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    advect(steps, n, m, 0.3, 0.4, u, next);
  bench_work((double)steps * n * m, "cell");
  return bench_report();
}

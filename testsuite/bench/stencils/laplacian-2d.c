/* One pass of the five-point Laplacian over a flat grid. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void laplacian(int n, int m, const double *u, double *result) {
#pragma streamclk kernel
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      result[i * m + j] = u[(i - 1) * m + j] + u[i * m + j - 1] - 4 * u[i * m + j] +
                          u[i * m + j + 1] + u[(i + 1) * m + j];
}

int main(void) {
  int n = bench_size(14, 190, 3000), m = bench_size(17, 210, 3100);
  double *u = bench_doubles(n * m, BENCH_INPUT), *result = bench_doubles(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    laplacian(n, m, u, result);
  bench_work(16.0 * n * m, "B");
  return bench_report();
}

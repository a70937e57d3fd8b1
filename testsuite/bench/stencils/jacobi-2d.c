/* Five-point Jacobi relaxation through time, from one grid to the other and back. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void relax(int steps, int n, int m, double a[n][m], double b[n][m]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i][j] = 0.25 * (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = 0.25 * (b[i - 1][j] + b[i][j - 1] + b[i][j + 1] + b[i + 1][j]);
  }
}

int main(void) {
  int steps = bench_count(3, 30, 30), n = bench_size(14, 190, 3000), m = bench_size(17, 210, 3100);
  void *a = bench_doubles(n * m, BENCH_OUTPUT), *b = bench_doubles(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    relax(steps, n, m, a, b);
  bench_work(2.0 * steps * n * m, "cell");
  return bench_report();
}

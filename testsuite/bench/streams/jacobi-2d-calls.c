/* Five-point Jacobi relaxation through time, as a marked loop round kernel calls. */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void average(sclk_stream double u, sclk_out double v) {
  v = 0.25 * (sclk_at(u, -1, 0) + sclk_at(u, 0, -1) + sclk_at(u, 0, 1) + sclk_at(u, 1, 0));
}
#define SWEEP(from, to) average(from, to)
#else
#define SWEEP(from, to)                                                                            \
  for (int i = 1; i < n - 1; i++)                                                                  \
    for (int j = 1; j < m - 1; j++)                                                                \
  to[i][j] = 0.25 * (from[i - 1][j] + from[i][j - 1] + from[i][j + 1] + from[i + 1][j])
#endif

BENCH_KERNEL void relax(int steps, int n, int m, double a[n][m], double b[n][m]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    SWEEP(a, b);
    SWEEP(b, a);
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

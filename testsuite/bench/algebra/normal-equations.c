/* y = A' (A x), the step of a least-squares solver that touches the matrix. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void apply(int n, int m, double a[n][m], const double x[m], double y[m]) {
#pragma streamclk kernel
  {
    for (int j = 0; j < m; j++)
      y[j] = 0;
    for (int i = 0; i < n; i++) {
      double residual = 0;
      for (int j = 0; j < m; j++)
        residual += a[i][j] * x[j];
      for (int j = 0; j < m; j++)
        y[j] += a[i][j] * residual;
    }
  }
}

int main(void) {
  int n = bench_size(21, 350, 3500), m = bench_size(17, 300, 3000);
  void *a = bench_doubles(n * m, BENCH_INPUT), *x = bench_doubles(m, BENCH_INPUT),
       *y = bench_doubles(m, BENCH_OUTPUT);
  while (bench_repeat())
    apply(n, m, a, x, y);
  bench_work(8.0 * n * m, "B");
  return bench_report();
}

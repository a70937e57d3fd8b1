/* B = U B in place, where U is upper triangular with ones on its diagonal. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void multiply(int n, int m, double u[n][n], double b[n][m]) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int k = i + 1; k < n; k++)
      for (int j = 0; j < m; j++)
        b[i][j] += u[i][k] * b[k][j];
}

int main(void) {
  int n = bench_size(13, 230, 1300), m = bench_size(15, 210, 1200);
  void *u = bench_doubles(n * n, BENCH_INPUT), *b = bench_doubles(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    multiply(n, m, u, b);
  bench_work((double)n * (n - 1) * m, "FLOP");
  return bench_report();
}

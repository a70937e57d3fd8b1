/* Cholesky factorisation of the lower triangle in place, row by row. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void factorise(int n, double a[n][n]) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = a[i][j];
      for (int k = 0; k < j; k++)
        rest -= a[i][k] * a[j][k];
      a[i][j] = rest / a[j][j];
    }
    double square = a[i][i];
    for (int k = 0; k < i; k++)
      square -= a[i][k] * a[i][k];
    a[i][i] = sqrt(square);
  }
}

int main(void) {
  int n = bench_size(15, 300, 2000);
  double(*a)[n] = bench_doubles(n * n, BENCH_OUTPUT);
  /* A heavy diagonal makes the matrix positive definite. */
  for (int i = 0; i < n; i++)
    a[i][i] += n + 1;
  while (bench_repeat())
    factorise(n, a);
  bench_work(1.0 / 3 * n * n * n, "FLOP");
  return bench_report();
}

/* LU factorisation in place, by Gaussian elimination without pivoting. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void factorise(int n, double *a) {
#pragma streamclk kernel
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}

int main(void) {
  int n = bench_size(15, 300, 2000);
  double *a = bench_doubles(n * n, BENCH_OUTPUT);
  /* A heavy diagonal keeps every pivot well away from zero. */
  for (int i = 0; i < n; i++)
    a[i * n + i] += n;
  while (bench_repeat())
    factorise(n, a);
  bench_work(2.0 / 3 * n * n * n, "FLOP");
  return bench_report();
}

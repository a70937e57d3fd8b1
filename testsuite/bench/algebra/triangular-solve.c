/* Solves L X = B in place by forward substitution, for many right-hand sides. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void solve(int n, int m, const double *a, double *b) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < i; k++)
      for (int j = 0; j < m; j++)
        b[i * m + j] -= a[i * n + k] * b[k * m + j];
    for (int j = 0; j < m; j++)
      b[i * m + j] /= a[i * n + i];
  }
}

int main(void) {
  int n = bench_size(13, 250, 1400), m = bench_size(11, 210, 1100);
  double *a = bench_doubles(n * n, BENCH_INPUT), *b = bench_doubles(n * m, BENCH_OUTPUT);
  /* A heavy diagonal keeps every pivot well away from zero. */
  for (int i = 0; i < n; i++)
    a[i * n + i] += n;
  while (bench_repeat())
    solve(n, m, a, b);
  bench_work((double)n * n * m, "FLOP");
  return bench_report();
}

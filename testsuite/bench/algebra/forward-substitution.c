/* Solves L x = b for one right-hand side. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void solve(int n, const double *a, const double *b, double *x) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    double rest = b[i];
    for (int j = 0; j < i; j++)
      rest -= a[i * n + j] * x[j];
    x[i] = rest / a[i * n + i];
  }
}

int main(void) {
  int n = bench_size(20, 400, 3800);
  double *a = bench_doubles(n * n, BENCH_INPUT), *b = bench_doubles(n, BENCH_INPUT),
         *x = bench_doubles(n, BENCH_OUTPUT);
  /* A heavy diagonal keeps every pivot well away from zero. */
  for (int i = 0; i < n; i++)
    a[i * n + i] += n;
  while (bench_repeat())
    solve(n, a, b, x);
  bench_work(4.0 * n * n, "B");
  return bench_report();
}

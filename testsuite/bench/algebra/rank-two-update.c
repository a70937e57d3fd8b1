/* A += u v' + w z', and then y += A' x with the new A. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void update(int n, double *a, const double *u, const double *v, const double *w,
                         const double *z, const double *x, double *y) {
#pragma streamclk kernel
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i * n + j] += u[i] * v[j] + w[i] * z[j];
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        y[j] += a[i * n + j] * x[i];
  }
}

int main(void) {
  int n = bench_size(19, 330, 3300);
  double *u = bench_doubles(n, BENCH_INPUT), *v = bench_doubles(n, BENCH_INPUT),
         *w = bench_doubles(n, BENCH_INPUT), *z = bench_doubles(n, BENCH_INPUT),
         *x = bench_doubles(n, BENCH_INPUT);
  double *a = bench_doubles(n * n, BENCH_OUTPUT), *y = bench_doubles(n, BENCH_OUTPUT);
  while (bench_repeat())
    update(n, a, u, v, w, z, x, y);
  return bench_report();
}

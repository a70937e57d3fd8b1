/* C += A B in doubles, in the i-j-k order of the definition. */
/* bench-peer: openblas -DOPENBLAS -lopenblas */

#include "testsuite/bench/bench.h"

#ifdef OPENBLAS
#include <cblas.h>

void product(int n, int m, int p, const double *a, const double *b, double *c) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, m, p, 1, a, p, b, m, 1, c, m);
}
#else
BENCH_KERNEL void product(int n, int m, int p, const double *a, const double *b, double *c) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}
#endif

int main(void) {
  int n = bench_size(10, 200, 1000), m = bench_size(11, 220, 1100), p = bench_size(12, 240, 1200);
  double *a = bench_doubles(n * p, BENCH_INPUT), *b = bench_doubles(p * m, BENCH_INPUT);
  double *c = bench_doubles(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    product(n, m, p, a, b, c);
  bench_work(2.0 * n * m * p, "FLOP");
  return bench_report();
}

/* The lower triangle of C = beta C + alpha A A'. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void update(size_t n, size_t p, double alpha, double beta, const double *a,
                         double *c) {
#pragma streamclk kernel
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j <= i; j++) {
      double dot = 0;
      for (size_t k = 0; k < p; k++)
        dot += a[i * p + k] * a[j * p + k];
      c[i * n + j] = beta * c[i * n + j] + alpha * dot;
    }
}

int main(void) {
  int n = bench_size(14, 220, 1100), p = bench_size(11, 200, 900);
  double *a = bench_doubles(n * p, BENCH_INPUT), *c = bench_doubles(n * n, BENCH_OUTPUT);
  while (bench_repeat())
    update(n, p, 1.25, 0.75, a, c);
  bench_work((double)n * (n + 1) * p, "FLOP");
  return bench_report();
}

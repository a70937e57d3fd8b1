/* Many products of small square matrices, each summed in a local. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void batch(int count, int n, const double *a, const double *b, double *c) {
#pragma streamclk kernel
  for (int t = 0; t < count; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int k = 0; k < n; k++)
          sum += a[(t * n + i) * n + k] * b[(t * n + k) * n + j];
        c[(t * n + i) * n + j] = sum;
      }
}

int main(void) {
  int count = bench_count(3, 200, 10000), n = bench_size(5, 12, 20);
  double *a = bench_doubles(count * n * n, BENCH_INPUT),
         *b = bench_doubles(count * n * n, BENCH_INPUT);
  double *c = bench_doubles(count * n * n, BENCH_OUTPUT);
  while (bench_repeat())
    batch(count, n, a, b, c);
  bench_work(2.0 * count * n * n * n, "FLOP");
  return bench_report();
}

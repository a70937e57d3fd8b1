/* Three-point smoothing through time, from one array to the other and back. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void smooth(int steps, int n, double *a, double *b) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.25 * (a[i - 1] + a[i + 1]) + 0.5 * a[i];
    for (int i = 1; i < n - 1; i++)
      a[i] = 0.25 * (b[i - 1] + b[i + 1]) + 0.5 * b[i];
  }
}

int main(void) {
  int steps = bench_count(4, 100, 50), n = bench_size(60, 10000, 6000000);
  double *a = bench_doubles(n, BENCH_OUTPUT), *b = bench_doubles(n, BENCH_OUTPUT);
  while (bench_repeat())
    smooth(steps, n, a, b);
  bench_work(2.0 * steps * n, "cell");
  return bench_report();
}

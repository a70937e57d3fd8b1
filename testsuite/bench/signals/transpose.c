/* The transpose of a matrix of floats. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void transpose(int n, int m, const float *a, float *b) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}

int main(void) {
  int n = bench_size(15, 380, 3800), m = bench_size(18, 420, 4200);
  float *a = bench_floats(n * m, BENCH_INPUT), *b = bench_floats(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    transpose(n, m, a, b);
  bench_work(8.0 * n * m, "B");
  return bench_report();
}

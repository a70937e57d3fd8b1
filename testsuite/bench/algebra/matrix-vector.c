/* y = A x, one dot product per row. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void multiply(int n, int m, const float *a, const float *x, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    float dot = 0;
    for (int j = 0; j < m; j++)
      dot += a[i * m + j] * x[j];
    y[i] = dot;
  }
}

int main(void) {
  int n = bench_size(18, 390, 3900), m = bench_size(22, 410, 4100);
  float *a = bench_floats(n * m, BENCH_INPUT), *x = bench_floats(m, BENCH_INPUT),
        *y = bench_floats(n, BENCH_OUTPUT);
  while (bench_repeat())
    multiply(n, m, a, x, y);
  bench_work(4.0 * n * m, "B");
  return bench_report();
}

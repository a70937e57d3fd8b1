/* An image convolved with a square mask whose size is known at run time. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void convolve(int n, int m, int k, float mask[k][k], float image[n + k - 1][m + k - 1],
                           float result[n][m]) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int di = 0; di < k; di++)
        for (int dj = 0; dj < k; dj++)
          sum += mask[di][dj] * image[i + di][j + dj];
      result[i][j] = sum;
    }
}

int main(void) {
  int n = bench_size(10, 200, 2000), m = bench_size(13, 240, 2400), k = bench_count(3, 5, 7);
  void *mask = bench_floats(k * k, BENCH_INPUT),
       *image = bench_floats((n + k - 1) * (m + k - 1), BENCH_INPUT),
       *result = bench_floats(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    convolve(n, m, k, mask, image, result);
  bench_work(2.0 * n * m * k * k, "FLOP");
  return bench_report();
}

/* A first-order recursive blur, run both ways along the rows and then along the columns. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void blur(int n, int m, float keep, float *image) {
#pragma streamclk kernel
  {
    for (int i = 0; i < n; i++) {
      for (int j = 1; j < m; j++)
        image[i * m + j] += keep * (image[i * m + j - 1] - image[i * m + j]);
      for (int j = m - 2; j >= 0; j--)
        image[i * m + j] += keep * (image[i * m + j + 1] - image[i * m + j]);
    }
    for (int i = 1; i < n; i++)
      for (int j = 0; j < m; j++)
        image[i * m + j] += keep * (image[(i - 1) * m + j] - image[i * m + j]);
    for (int i = n - 2; i >= 0; i--)
      for (int j = 0; j < m; j++)
        image[i * m + j] += keep * (image[(i + 1) * m + j] - image[i * m + j]);
  }
}

int main(void) {
  int n = bench_size(14, 240, 3000), m = bench_size(19, 320, 4000);
  float *image = bench_floats(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    blur(n, m, 0.8F, image);
  bench_work((double)n * m, "pixel");
  return bench_report();
}

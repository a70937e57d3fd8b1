/* Sharpens an image in three stages: a blur across, a blur down, and a blend. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void sharpen(int n, int m, float amount, const float *image, float *across,
                          float *blurred, float *result) {
#pragma streamclk kernel
  {
    for (int i = 0; i < n; i++)
      for (int j = 2; j < m - 2; j++) {
        const float *p = &image[i * m + j];
        across[i * m + j] = (p[-2] + 4 * p[-1] + 6 * p[0] + 4 * p[1] + p[2]) * 0.0625F;
      }
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < m - 2; j++) {
        const float *p = &across[i * m + j];
        blurred[i * m + j] = (p[-2 * m] + 4 * p[-m] + 6 * p[0] + 4 * p[m] + p[2 * m]) * 0.0625F;
      }
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < m - 2; j++)
        result[i * m + j] = image[i * m + j] + amount * (image[i * m + j] - blurred[i * m + j]);
  }
}

int main(void) {
  int n = bench_size(14, 240, 3000), m = bench_size(19, 320, 4000);
  float *image = bench_floats(n * m, BENCH_INPUT), *across = bench_floats(n * m, BENCH_OUTPUT),
        *blurred = bench_floats(n * m, BENCH_OUTPUT), *result = bench_floats(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    sharpen(n, m, 1.5F, image, across, blurred, result);
  bench_work((double)n * m, "pixel");
  return bench_report();
}

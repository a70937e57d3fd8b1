/* Edge strength of an 8-bit image, saturated to 8 bits. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void edges(int n, int m, const uint8_t *image, uint8_t *result) {
#pragma streamclk kernel
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      const uint8_t *p = image + i * m + j;
      int gx = p[1 - m] + 2 * p[1] + p[1 + m] - p[-1 - m] - 2 * p[-1] - p[m - 1];
      int gy = p[m - 1] + 2 * p[m] + p[m + 1] - p[-m - 1] - 2 * p[-m] - p[1 - m];
      int strength = abs(gx) + abs(gy);
      result[i * m + j] = strength > 255 ? 255 : strength;
    }
}

int main(void) {
  int n = bench_size(12, 480, 4000), m = bench_size(22, 640, 6000);
  uint8_t *image = bench_bytes(n * m, BENCH_INPUT), *result = bench_bytes(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    edges(n, m, image, result);
  bench_work((double)n * m, "pixel");
  return bench_report();
}

/* Sums of absolute differences between an 8-bit block and each place in an image. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void match(int n, int m, int k, uint8_t block[k][k], uint8_t image[n + k][m + k],
                        int difference[n][m]) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int sum = 0;
      for (int di = 0; di < k; di++)
        for (int dj = 0; dj < k; dj++)
          sum += abs(image[i + di][j + dj] - block[di][dj]);
      difference[i][j] = sum;
    }
}

int main(void) {
  int n = bench_size(7, 100, 1080), m = bench_size(9, 140, 1920), k = bench_size(4, 8, 12);
  void *block = bench_bytes(k * k, BENCH_INPUT),
       *image = bench_bytes((n + k) * (m + k), BENCH_INPUT),
       *difference = bench_ints(n * m, 1, BENCH_OUTPUT);
  while (bench_repeat())
    match(n, m, k, block, image, difference);
  bench_work((double)n * m * k * k, "step");
  return bench_report();
}

/* The acoustic wave equation with a 25-point Laplacian, by leapfrog steps between two grids. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

static inline void step(int n, const float c[5], float speed[n][n][n], float now[n][n][n],
                        float other[n][n][n]) {
  for (int i = 4; i < n - 4; i++)
    for (int j = 4; j < n - 4; j++)
      for (int k = 4; k < n - 4; k++) {
        float laplacian = 3 * c[0] * now[i][j][k];
        for (int d = 1; d <= 4; d++)
          laplacian += c[d] * (now[i - d][j][k] + now[i + d][j][k] + now[i][j - d][k] +
                               now[i][j + d][k] + now[i][j][k - d] + now[i][j][k + d]);
        other[i][j][k] = 2 * now[i][j][k] - other[i][j][k] + speed[i][j][k] * laplacian;
      }
}

BENCH_KERNEL void propagate(int steps, int n, const float c[5], float speed[n][n][n],
                            float a[n][n][n], float b[n][n][n]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    step(n, c, speed, a, b);
    step(n, c, speed, b, a);
  }
}

int main(void) {
  int steps = bench_count(1, 5, 5), n = bench_size(13, 44, 240);
  const float c[5] = {-205.0F / 72, 8.0F / 5, -1.0F / 5, 8.0F / 315, -1.0F / 560};
  float *speed = bench_floats(n * n * n, BENCH_INPUT);
  for (int i = 0; i < n * n * n; i++)
    speed[i] = 0.1F + 0.02F * speed[i];
  void *a = bench_floats(n * n * n, BENCH_OUTPUT), *b = bench_floats(n * n * n, BENCH_OUTPUT);
  while (bench_repeat())
    propagate(steps, n, c, (void *)speed, a, b);
  bench_work(2.0 * steps * n * n * n, "cell");
  return bench_report();
}

/* Seven-point heat diffusion through time, with the two grids chosen by t % 2. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void diffuse(int steps, int n, double u[2][n][n][n]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++) {
          int now = t % 2;
          double around = u[now][i - 1][j][k] + u[now][i + 1][j][k] + u[now][i][j - 1][k] +
                          u[now][i][j + 1][k] + u[now][i][j][k - 1] + u[now][i][j][k + 1];
          u[(t + 1) % 2][i][j][k] = 0.4 * u[now][i][j][k] + 0.1 * around;
        }
}

int main(void) {
  int steps = bench_count(3, 20, 32), n = bench_size(7, 36, 230);
  void *u = bench_doubles(2 * n * n * n, BENCH_OUTPUT);
  while (bench_repeat())
    diffuse(steps, n, u);
  bench_work((double)steps * n * n * n, "cell");
  return bench_report();
}

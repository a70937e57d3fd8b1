/* Implicit diffusion along alternating directions: a tridiagonal solve for each row, then for each
 * column. The factors of the one matrix that they share are given. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void diffuse(int steps, int n, const double lower[n], const double upper[n],
                          const double scale[n], double u[n][n]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++) {
      for (int j = 1; j < n; j++)
        u[i][j] = (u[i][j] - lower[j] * u[i][j - 1]) * scale[j];
      for (int j = n - 2; j >= 0; j--)
        u[i][j] -= upper[j] * u[i][j + 1];
    }
    for (int j = 0; j < n; j++) {
      for (int i = 1; i < n; i++)
        u[i][j] = (u[i][j] - lower[i] * u[i - 1][j]) * scale[i];
      for (int i = n - 2; i >= 0; i--)
        u[i][j] -= upper[i] * u[i + 1][j];
    }
  }
}

int main(void) {
  int steps = bench_count(2, 10, 20), n = bench_size(14, 200, 1400);
  double *lower = bench_doubles(n, BENCH_INPUT), *upper = bench_doubles(n, BENCH_INPUT),
         *scale = bench_doubles(n, BENCH_INPUT);
  for (int i = 0; i < n; i++) {
    lower[i] = -0.5;
    scale[i] = 1 / (2 - (i > 0 ? lower[i] * upper[i - 1] : 0));
    upper[i] = -0.5 * scale[i];
  }
  void *u = bench_doubles(n * n, BENCH_OUTPUT);
  while (bench_repeat())
    diffuse(steps, n, lower, upper, scale, u);
  bench_work((double)steps * n * n, "cell");
  return bench_report();
}

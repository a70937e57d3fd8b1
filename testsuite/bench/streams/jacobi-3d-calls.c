/* Seven-point heat diffusion through time, as a marked loop round a kernel call. */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void spread(sclk_stream double u, sclk_out double v) {
  double around = sclk_at(u, -1, 0, 0) + sclk_at(u, 1, 0, 0) + sclk_at(u, 0, -1, 0) +
                  sclk_at(u, 0, 1, 0) + sclk_at(u, 0, 0, -1) + sclk_at(u, 0, 0, 1);
  v = 0.4 * u + 0.1 * around;
}
#else
static void plain_spread(int n, double u[n][n][n], double v[n][n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++) {
        double around = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                        u[i][j][k - 1] + u[i][j][k + 1];
        v[i][j][k] = 0.4 * u[i][j][k] + 0.1 * around;
      }
}
#define spread(u, v) plain_spread(n, u, v)
#endif

BENCH_KERNEL void diffuse(int steps, int n, double u[2][n][n][n]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++)
    spread(u[t % 2], u[(t + 1) % 2]);
}

int main(void) {
  int steps = bench_count(3, 20, 32), n = bench_size(7, 36, 230);
  void *u = bench_doubles(2 * n * n * n, BENCH_OUTPUT);
  while (bench_repeat())
    diffuse(steps, n, u);
  bench_work((double)steps * n * n * n, "cell");
  return bench_report();
}

/* One sweep of a 3-D seven-point update with no cases, which GCC vectorises well by itself. */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_block void laplacian(sclk_stream double u, sclk_export double curvature) {
  curvature = sclk_at(u, -1, 0, 0) + sclk_at(u, 1, 0, 0) + sclk_at(u, 0, -1, 0) +
              sclk_at(u, 0, 1, 0) + sclk_at(u, 0, 0, -1) + sclk_at(u, 0, 0, 1) - 6 * u;
}

sclk_block sclk_preds(laplacian) void advance(double dt, double dx, double u, double curvature,
                                              sclk_out double v) {
  double gain = dt / (dx * dx);
  v = u + gain * curvature;
}

sclk_graph(advance) static void update(double dt, double dx, sclk_stream double u,
                                       sclk_out double v);

BENCH_KERNEL void step(int n, double dt, double dx, double u[n][n][n], double v[n][n][n]) {
  update(dt, dx, u, v);
}
#else
BENCH_KERNEL void step(int n, double dt, double dx, double u[restrict n][n][n],
                       double v[restrict n][n][n]) {
  double gain = dt / (dx * dx);
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < n - 1; k++)
        v[i][j][k] =
            u[i][j][k] + gain * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                                 u[i][j][k - 1] + u[i][j][k + 1] - 6 * u[i][j][k]);
}
#endif

int main(void) {
  int n = bench_size(14, 36, 250);
  void *u = bench_doubles(n * n * n, BENCH_INPUT), *v = bench_doubles(n * n * n, BENCH_OUTPUT);
  while (bench_repeat())
    step(n, 0.01, 0.5, u, v);
  bench_work(2.0 * sizeof(double) * (n - 2) * (n - 2) * (n - 2), "B");
  return bench_report();
}

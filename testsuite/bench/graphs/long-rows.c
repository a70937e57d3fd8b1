/* An update of whole arrays that are far larger than the cache, so that its stores bypass it. */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_block void relax(double rate, double u, double target, sclk_out double v) {
  v = u + rate * (target - u);
}

sclk_graph(relax) static void update(double rate, sclk_stream double u, double target,
                                     sclk_out double v);

BENCH_KERNEL void step(int n, double rate, double u[n][n], double v[n][n]) {
  update(rate, u, 0.5, v);
}
#else
BENCH_KERNEL void step(int n, double rate, double u[restrict n][n], double v[restrict n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      v[i][j] = u[i][j] + rate * (0.5 - u[i][j]);
}
#endif

int main(void) {
  int n = bench_size(14, 200, 4000);
  void *u = bench_doubles(n * n, BENCH_INPUT), *v = bench_doubles(n * n, BENCH_OUTPUT);
  while (bench_repeat())
    step(n, 0.01, u, v);
  bench_work(2.0 * sizeof(double) * n * n, "B");
  return bench_report();
}

/* A 2-D update in which each cell takes one of three cases at random, and the greatest change is
 * kept. It fits in the cache. */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_block void surround(sclk_stream double u, sclk_export double mean) {
  mean = (sclk_at(u, -1, 0) + sclk_at(u, 1, 0) + sclk_at(u, 0, -1) + sclk_at(u, 0, 1)) / 4;
}

sclk_block sclk_preds(surround) void react(double rate, double u, double mean, sclk_out double v,
                                           sclk_accumulate(max) double change) {
  if (u < -0.33)
    v = u + rate * (mean - u);
  else if (u > 0.33)
    v = u - rate * u * mean;
  else
    v = mean / (1 + u * u);
  change = fabs(v - u);
}

sclk_graph(react) static void update(double rate, sclk_stream double u, sclk_out double v,
                                     sclk_accumulate(max) double change);

BENCH_KERNEL void step(int n, double rate, double u[n][n], double v[n][n], double *greatest) {
  double change = 0;
  update(rate, u, v, change);
  *greatest = change;
}
#else
BENCH_KERNEL void step(int n, double rate, double u[restrict n][n], double v[restrict n][n],
                       double *greatest) {
  double change = 0;
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      double mean = (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) / 4;
      double here = u[i][j], next;
      if (here < -0.33)
        next = here + rate * (mean - here);
      else if (here > 0.33)
        next = here - rate * here * mean;
      else
        next = mean / (1 + here * here);
      v[i][j] = next;
      change = fabs(next - here) > change ? fabs(next - here) : change;
    }
  *greatest = change;
}
#endif

int main(void) {
  int n = bench_size(11, 60, 200);
  void *u = bench_doubles(n * n, BENCH_INPUT), *v = bench_doubles(n * n, BENCH_OUTPUT);
  double *greatest = bench_doubles(1, BENCH_OUTPUT);
  while (bench_repeat())
    step(n, 0.3, u, v, greatest);
  bench_work((double)(n - 2) * (n - 2), "cell");
  return bench_report();
}

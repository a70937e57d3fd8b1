/* Successive over-relaxation, on the red squares of a chessboard and then on the black. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void relax(int steps, int n, double omega, double u[n][n]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2) {
          double mean = 0.25 * (u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j]);
          u[i][j] += omega * (mean - u[i][j]);
        }
}

int main(void) {
  int steps = bench_count(3, 20, 24), n = bench_size(15, 220, 3000);
  void *u = bench_doubles(n * n, BENCH_OUTPUT);
  while (bench_repeat())
    relax(steps, n, 1.5, u);
  bench_work((double)steps * n * n, "cell");
  return bench_report();
}

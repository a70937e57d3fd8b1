/* Nine-point heat diffusion in floats, swapping two pointers after each step. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void diffuse(int steps, int n, int m, float *now, float *next) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) {
        const float *p = now + i * m + j;
        float sides = p[-m] + p[-1] + p[1] + p[m];
        float corners = p[-m - 1] + p[-m + 1] + p[m - 1] + p[m + 1];
        next[i * m + j] = 0.4F * p[0] + 0.1F * sides + 0.05F * corners;
      }
    float *spare = now;
    now = next;
    next = spare;
  }
}

int main(void) {
  int steps = bench_count(5, 50, 60), n = bench_size(15, 250, 3600), m = bench_size(18, 270, 3700);
  float *a = bench_floats(n * m, BENCH_OUTPUT), *b = bench_floats(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    diffuse(steps, n, m, a, b);
  bench_work((double)steps * n * m, "cell");
  return bench_report();
}

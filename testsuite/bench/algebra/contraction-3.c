/* A rank-3 tensor contracted with two matrices, as in a CP decomposition's main step. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void contract(int n, int rank, const float *x, const float *b, const float *c,
                           float *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        for (int r = 0; r < rank; r++)
          a[i * rank + r] += x[(i * n + j) * n + k] * b[j * rank + r] * c[k * rank + r];
}

int main(void) {
  int n = bench_size(6, 50, 220), rank = bench_size(5, 24, 72);
  float *x = bench_floats(n * n * n, BENCH_INPUT), *b = bench_floats(n * rank, BENCH_INPUT),
        *c = bench_floats(n * rank, BENCH_INPUT), *a = bench_floats(n * rank, BENCH_OUTPUT);
  while (bench_repeat())
    contract(n, rank, x, b, c, a);
  bench_work(3.0 * n * n * n * rank, "FLOP");
  return bench_report();
}

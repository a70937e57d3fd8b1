/* The dot product of 4,096 floats, which stay in cache, a thousand times over. */
/* bench-growth: large tenfold */
/* bench: inexact */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void multiply_add(sclk_stream float x, sclk_stream float y, sclk_reduce float sum) {
  sum += x * y;
}

BENCH_KERNEL void dot(int n, const float x[n], const float y[n], float *sum) {
  multiply_add(x, y, *sum);
}
#else
BENCH_KERNEL void dot(int n, const float x[n], const float y[n], float *sum) {
  float total = 0;
  for (int i = 0; i < n; i++)
    total += x[i] * y[i];
  *sum = total;
}
#endif

int main(void) {
  int n = bench_grown(bench_size(100, 1024, 4096)), turns = 1000;
  float *x = bench_floats(n, BENCH_INPUT), *y = bench_floats(n, BENCH_INPUT);
  float *sums = bench_floats(turns, BENCH_OUTPUT);
  while (bench_repeat())
    for (int turn = 0; turn < turns; turn++)
      dot(n, x, y, &sums[turn]);
  bench_work(2.0 * n * turns, "FLOP");
  return bench_report();
}

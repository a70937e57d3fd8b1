/* The greatest of 4,096 floats, which stay in cache, a thousand times over. */
/* bench-growth: large tenfold */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void greatest(sclk_stream float x, sclk_reduce float top) {
  top = top > x ? top : x;
}

BENCH_KERNEL void maximum(int n, const float x[n], float *top) {
  greatest(x, *top);
}
#else
BENCH_KERNEL void maximum(int n, const float x[n], float *top) {
  float best = -INFINITY;
  for (int i = 0; i < n; i++)
    best = best > x[i] ? best : x[i];
  *top = best;
}
#endif

int main(void) {
  int n = bench_grown(bench_size(100, 1024, 4096)), turns = 1000;
  float *x = bench_floats(n, BENCH_INPUT), *tops = bench_floats(turns, BENCH_OUTPUT);
  while (bench_repeat())
    for (int turn = 0; turn < turns; turn++)
      maximum(n, x, &tops[turn]);
  bench_work((double)n * turns, "element");
  return bench_report();
}

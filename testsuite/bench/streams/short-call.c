/* A million calls of a kernel on 16 elements, so a millisecond here is a nanosecond for each. */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y;
}

BENCH_KERNEL void update(int n, const float x[n], const float y[n], float r[n]) {
  saxpy(2, x, y, r);
}
#else
BENCH_KERNEL void update(int n, const float x[n], const float y[n], float r[n]) {
  for (int i = 0; i < n; i++)
    r[i] = 2 * x[i] + y[i];
}
#endif

int main(void) {
  int n = bench_count(16, 16, 16), calls = bench_count(100, 1000000, 1000000);
  float *x = bench_floats(n, BENCH_INPUT), *y = bench_floats(n, BENCH_INPUT);
  float *r = bench_floats(n, BENCH_OUTPUT);
  while (bench_repeat())
    for (int call = 0; call < calls; call++)
      update(n, x, y, r);
  bench_work(calls, "call");
  return bench_report();
}

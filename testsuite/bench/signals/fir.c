/* A finite impulse response filter whose length is known at run time. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void filter(size_t n, size_t taps, const float *h, const float *x, float *y) {
#pragma streamclk kernel
  for (size_t i = 0; i < n; i++) {
    float sum = 0;
    for (size_t k = 0; k < taps; k++)
      sum += h[k] * x[i + k];
    y[i] = sum;
  }
}

int main(void) {
  int n = bench_size(40, 10000, 3000000), taps = bench_size(7, 33, 65);
  float *h = bench_floats(taps, BENCH_INPUT), *x = bench_floats(n + taps, BENCH_INPUT),
        *y = bench_floats(n, BENCH_OUTPUT);
  while (bench_repeat())
    filter(n, taps, h, x, y);
  bench_work(2.0 * n * taps, "FLOP");
  return bench_report();
}

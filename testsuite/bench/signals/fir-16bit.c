/* A fixed-point filter on 16-bit samples, rounded and saturated. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void filter(int n, int taps, const int16_t *h, const int16_t *x, int16_t *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    int32_t sum = 1 << 9;
    for (int k = 0; k < taps; k++)
      sum += h[k] * x[i + taps - 1 - k];
    sum >>= 10;
    y[i] = (int16_t)(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
  }
}

int main(void) {
  int n = bench_size(40, 10000, 5000000), taps = bench_size(7, 23, 47);
  int16_t *h = bench_bytes(2 * taps, BENCH_INPUT), *x = bench_bytes(2 * (n + taps), BENCH_INPUT),
          *y = bench_bytes(2 * n, BENCH_OUTPUT);
  /* Taps this small keep the sum within 32 bits. */
  for (int k = 0; k < taps; k++)
    h[k] /= 64;
  while (bench_repeat())
    filter(n, taps, h, x, y);
  bench_work((double)n, "sample");
  return bench_report();
}

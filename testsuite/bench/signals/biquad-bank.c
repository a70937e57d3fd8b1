/* A second-order recursive filter on each channel of a recording, with its state in locals. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void filter(int channels, int n, const float c[5], float x[channels][n],
                         float y[channels][n]) {
#pragma streamclk kernel
  for (int channel = 0; channel < channels; channel++) {
    float first = 0, second = 0;
    for (int t = 0; t < n; t++) {
      float in = x[channel][t], out = c[0] * in + first;
      first = c[1] * in - c[3] * out + second;
      second = c[2] * in - c[4] * out;
      y[channel][t] = out;
    }
  }
}

int main(void) {
  int channels = bench_size(3, 24, 60), n = bench_size(40, 2000, 200000);
  const float c[5] = {0.2F, 0.4F, 0.2F, -0.37F, 0.2F};
  void *x = bench_floats(channels * n, BENCH_INPUT), *y = bench_floats(channels * n, BENCH_OUTPUT);
  while (bench_repeat())
    filter(channels, n, c, x, y);
  bench_work((double)channels * n, "sample");
  return bench_report();
}

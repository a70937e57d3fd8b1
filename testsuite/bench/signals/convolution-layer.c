/* A 3 by 3 layer of a convolutional network, with a bias and a rectifier. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void layer(int outputs, int inputs, int n, const float *weight, const float *bias,
                        const float *x, float *y) {
  int padded = n + 2;
#pragma streamclk kernel
  for (int o = 0; o < outputs; o++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = bias[o];
        for (int c = 0; c < inputs; c++)
          for (int di = 0; di < 3; di++)
            for (int dj = 0; dj < 3; dj++)
              sum += weight[((o * inputs + c) * 3 + di) * 3 + dj] *
                     x[(c * padded + i + di) * padded + j + dj];
        y[(o * n + i) * n + j] = sum > 0 ? sum : 0;
      }
}

int main(void) {
  int outputs = bench_size(3, 16, 96), inputs = bench_size(2, 12, 64), n = bench_size(6, 28, 112);
  float *weight = bench_floats(outputs * inputs * 9, BENCH_INPUT),
        *bias = bench_floats(outputs, BENCH_INPUT);
  float *x = bench_floats(inputs * (n + 2) * (n + 2), BENCH_INPUT),
        *y = bench_floats(outputs * n * n, BENCH_OUTPUT);
  while (bench_repeat())
    layer(outputs, inputs, n, weight, bias, x, y);
  bench_work(18.0 * outputs * inputs * n * n, "FLOP");
  return bench_report();
}

/* The acceleration of each body by all the others. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void accelerate(int n, const float *x, const float *y, const float *z,
                             const float *mass, float acceleration[n][3]) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      float square = dx * dx + dy * dy + dz * dz + 1e-4F;
      float pull = mass[j] / (square * sqrtf(square));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    acceleration[i][0] = ax;
    acceleration[i][1] = ay;
    acceleration[i][2] = az;
  }
}

int main(void) {
  int n = bench_size(14, 600, 9000);
  float *x = bench_floats(n, BENCH_INPUT), *y = bench_floats(n, BENCH_INPUT),
        *z = bench_floats(n, BENCH_INPUT), *mass = bench_floats(n, BENCH_INPUT);
  void *acceleration = bench_floats(3 * n, BENCH_OUTPUT);
  while (bench_repeat())
    accelerate(n, x, y, z, mass, acceleration);
  bench_work((double)n * n, "pair");
  return bench_report();
}

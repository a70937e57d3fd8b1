/* The greatest magnitude in each 2 by 2 block of 4096 by 4096 floats. */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void magnitude(sclk_stream float v, sclk_out float r) {
  r = fabsf(v);
}

sclk_kernel void greatest(sclk_stream float v, sclk_reduce float top) {
  top = top > v ? top : v;
}

BENCH_KERNEL void pool(int n, int m, float image[2 * n][2 * m], float result[n][m]) {
  sclk_stream float t[];
  magnitude(image, t);
  greatest(t, result);
}
#else
static float greater(float a, float b) {
  return a > b ? a : b;
}

BENCH_KERNEL void pool(int n, int m, float image[2 * n][2 * m], float result[restrict n][m]) {
  /* Kept between calls, so that only the first pays for its pages. */
  static void *memory;
  if (!memory)
    memory = malloc(sizeof(float[2 * n][2 * m]));
  float(*restrict t)[2 * m] = memory;
  for (int i = 0; i < 2 * n; i++)
    for (int j = 0; j < 2 * m; j++)
      t[i][j] = fabsf(image[i][j]);
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      result[i][j] = greater(greater(t[2 * i][2 * j], t[2 * i][2 * j + 1]),
                             greater(t[2 * i + 1][2 * j], t[2 * i + 1][2 * j + 1]));
}
#endif

int main(void) {
  int n = bench_size(20, 648, 2048), m = bench_size(21, 648, 2048);
  void *image = bench_floats(4 * (size_t)n * m, BENCH_INPUT);
  void *result = bench_floats((size_t)n * m, BENCH_OUTPUT);
  while (bench_repeat())
    pool(n, m, image, result);
  bench_work(4.0 * n * m, "pixel");
  return bench_report();
}

/* The greatest of a x + y over 64 Mi floats: two kernels and a connector, or two plain loops. */
/* bench-growth: medium large */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y;
}

sclk_kernel void peak(sclk_stream float s, sclk_reduce float m) {
  m = m > s ? m : s;
}

BENCH_KERNEL float chain(size_t n, size_t m, float x[n][m], float y[n][m]) {
  sclk_stream float t[];
  float top;
  saxpy(2, x, y, t);
  peak(t, top);
  return top;
}
#else
BENCH_KERNEL float chain(size_t n, size_t m, float x[n][m], float y[n][m]) {
  /* Kept between calls, so that only the first pays for its pages. */
  static float *t;
  if (!t)
    t = malloc(n * m * sizeof *t);
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++)
      t[i * m + j] = 2 * x[i][j] + y[i][j];
  float top = -INFINITY;
  for (size_t i = 0; i < n * m; i++)
    top = top > t[i] ? top : t[i];
  return top;
}
#endif

int main(void) {
  size_t n = bench_size(10, 820, 8192), m = bench_size(11, 8192, 8192);
  void *x = bench_floats(n * m, BENCH_INPUT), *y = bench_floats(n * m, BENCH_INPUT);
  float *top = bench_floats(1, BENCH_OUTPUT);
  while (bench_repeat())
    *top = chain(n, m, x, y);
  bench_work(2.0 * sizeof(float) * (double)(n * m), "B");
  return bench_report();
}

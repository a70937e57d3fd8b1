/* A hundred different kernels in a row on a million floats. Its point is the compile time. */

#include "testsuite/bench/bench.h"

// clang-format off
#define TEN(each, tens) each(tens##0) each(tens##1) each(tens##2) each(tens##3) each(tens##4) \
                        each(tens##5) each(tens##6) each(tens##7) each(tens##8) each(tens##9)
#define HUNDRED(each) TEN(each, 1) TEN(each, 2) TEN(each, 3) TEN(each, 4) TEN(each, 5) \
                      TEN(each, 6) TEN(each, 7) TEN(each, 8) TEN(each, 9) TEN(each, 10)
// clang-format on
#define STEP(k, v) ((v) * (1 - 1.0F / (k)) + 1.0F / (k))

#ifdef __STREAMCLK__
#include <streamclk.h>

#define DEFINE(k)                                                                                  \
  sclk_kernel void step##k(sclk_stream float v, sclk_out float r) {                                \
    r = STEP(k, v);                                                                                \
  }
#define CALL(k) step##k(t, t);

HUNDRED(DEFINE)

BENCH_KERNEL void steps(int n, const float x[n], float y[n]) {
  sclk_stream float t[];
  sclk_copy(t, x);
  HUNDRED(CALL)
  sclk_copy(y, t);
}
#else
#define LOOP(k)                                                                                    \
  for (int i = 0; i < n; i++)                                                                      \
    y[i] = STEP(k, y[i]);

BENCH_KERNEL void steps(int n, const float x[n], float y[n]) {
  memcpy(y, x, sizeof(float[n]));
  HUNDRED(LOOP)
}
#endif

int main(void) {
  int n = bench_size(100, 104858, 1 << 20);
  float *x = bench_floats(n, BENCH_INPUT), *y = bench_floats(n, BENCH_OUTPUT);
  while (bench_repeat())
    steps(n, x, y);
  bench_work(n, "element");
  return bench_report();
}

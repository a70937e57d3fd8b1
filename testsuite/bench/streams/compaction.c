/* Keeps the positive half of a million random floats, in order. */
/* bench-growth: large tenfold */

#include "testsuite/bench/bench.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void keep_positive(sclk_stream float x, sclk_mout float kept) {
  kept = x;
  if (x > 0)
    sclk_push(kept);
}

BENCH_KERNEL void compact(int n, const float x[n], float *result) {
  sclk_stream float kept[];
  keep_positive(x, kept);
  sclk_copy(sclk_view(result, sclk_count(kept)), kept);
}
#else
BENCH_KERNEL void compact(int n, const float x[n], float *result) {
  for (int i = 0; i < n; i++)
    if (x[i] > 0)
      *result++ = x[i];
}
#endif

int main(void) {
  int n = bench_grown(bench_size(100, 104858, 1 << 20));
  float *x = bench_floats(n, BENCH_INPUT), *result = bench_floats(n, BENCH_OUTPUT);
  while (bench_repeat())
    compact(n, x, result);
  bench_work(n, "element");
  return bench_report();
}

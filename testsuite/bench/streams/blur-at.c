/* The separable blur, written with sclk_at. */
/* bench-growth: large tenfold */

#include "testsuite/bench/streams/blur.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void across(sclk_stream float v, sclk_out float r) {
  r = (sclk_at(v, 0, -1) + v + sclk_at(v, 0, 1)) * (1.0F / 3);
}

sclk_kernel void down(sclk_stream float v, sclk_out float r) {
  r = (sclk_at(v, -1, 0) + v + sclk_at(v, 1, 0)) * (1.0F / 3);
}

BENCH_KERNEL void blur(int n, int m, float image[n][m], float result[n][m]) {
  sclk_stream float t[];
  across(sclk_bounded(image, SCLK_EDGE), t);
  down(sclk_bounded(t, SCLK_EDGE), result);
}
#endif

/* The separable blur, written with sclk_stencil. */
/* bench-growth: large tenfold */

#include "testsuite/bench/streams/blur.h"

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_kernel void across(sclk_stream float w[1][3], sclk_out float r) {
  r = (w[0][0] + w[0][1] + w[0][2]) * (1.0F / 3);
}

sclk_kernel void down(sclk_stream float w[3][1], sclk_out float r) {
  r = (w[0][0] + w[1][0] + w[2][0]) * (1.0F / 3);
}

BENCH_KERNEL void blur(int n, int m, float image[n][m], float result[n][m]) {
  sclk_stream float rows[][1][3], t[], columns[][3][1];
  sclk_stencil(rows, image, SCLK_EDGE, 2, 0, 0, -1, 1);
  across(rows, t);
  sclk_stencil(columns, t, SCLK_EDGE, 2, -1, 1, 0, 0);
  down(columns, result);
}
#endif

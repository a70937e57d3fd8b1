/* Kernel calls of each shape of nest, with reductions whose grouping must not change. */

#include "testsuite/loops/aux/drive.h"

#include <math.h>
#include <streamclk.h>

sclk_kernel void scale(float k, sclk_stream float x, sclk_inout float y) {
  y = k * x + y;
}

sclk_kernel void summarise(sclk_stream float x, sclk_reduce float sum, sclk_reduce float top,
                           sclk_accumulate(+) int positive) {
  sum += x;
  top = top > x ? top : x;
  positive = x > 0;
}

sclk_kernel void add_up(sclk_stream float x, sclk_reduce float sum) {
  sum += x;
}

sclk_kernel void across(sclk_stream float v, sclk_out float r) {
  r = sqrtf(fabsf(sclk_at(v, 0, -1) + v * sclk_at(v, 0, 1))) / 3;
}

sclk_kernel void down(sclk_stream float v, sclk_out float r) {
  r = sclk_at(v, -1, 0) + v - sclk_at(v, 1, 0);
}

NEST(in_place, float) {
  (void)c;
  scale(2, sclk_view(a, n * m), sclk_view(b, n * m));
  scale(3, sclk_view(b, n, m), sclk_view(b, n, m));
}

/* Rows of two fill a piece's list of terms, and one long row has several runs. */
NEST(reductions, float) {
  int positive = 5;
  summarise(sclk_view(a, n, m), c[0], c[1], positive);
  c[2] = (float)positive;
  add_up(sclk_view(a, (n + m) * (n + m)), c[3]);
  add_up(sclk_view(a, n * m, 2), c[4]);
  if (n > 0 && m > 0)
    add_up(sclk_view(a, n, m), sclk_view(b, n, 1));
}

NEST(rings, float) {
  sclk_stream float t[], u[];
  across(sclk_bounded(sclk_view(a, n, m), SCLK_MIRROR), t);
  down(sclk_bounded(t, SCLK_EDGE), sclk_view(b, n, m));
  c[1] = 0;
  across(sclk_view(b, n, m), t);
  down(t, u);
  add_up(u, c[0]);
}

NEST(kept_apart, float) {
  (void)c;
#pragma streamclk kernel threads(off)
  for (int t = 0; t < 2; t++)
    scale(2, sclk_view(a, n * m), sclk_view(b, n * m));
}

int main(void) {
  DRIVE_FLOATS(in_place);
  DRIVE_FLOATS(reductions);
  DRIVE_FLOATS(rings);
  DRIVE_FLOATS(kept_apart);
}

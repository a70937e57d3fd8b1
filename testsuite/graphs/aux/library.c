/* The other file of files.c. */

#include "smooth.h"

sclk_block void square(int x, sclk_export int y, sclk_accumulate(+) int total) {
  total = y;
  y = x * x;
}

sclk_graph(square) void squares(sclk_stream int x, sclk_export int y, sclk_accumulate(+) int total);
sclk_kernel void squares(sclk_stream int, sclk_out int, sclk_accumulate(+) int);

void smooth_twice(int u[8], int v[8]) {
  sclk_stream int t[];
  smooth(2, u, t);
  smooth(2, t, v);
}

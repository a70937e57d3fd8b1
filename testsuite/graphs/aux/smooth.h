/* A graph that every file which includes this one defines. */

#include <streamclk.h>

sclk_block void around(sclk_stream int u, sclk_export int sum) {
  sum = sclk_at(u, -1) + sclk_at(u, 1);
}

sclk_block sclk_preds(around) void blend(int gain, int u, int sum, sclk_out int v) {
  v = gain * u + sum;
}

sclk_graph(blend) void smooth(int gain, sclk_stream int u, sclk_out int v);
sclk_graph(around) static void unused(sclk_stream int u, sclk_export int sum);

/* These two are in library.c. */
sclk_kernel void squares(sclk_stream int, sclk_out int, sclk_accumulate(+) int);
void smooth_twice(int u[8], int v[8]);

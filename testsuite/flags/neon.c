/* On AArch64, loops, kernels and nodes are NEON code even where GCC's own vectoriser is off. */
/* { dg-require aarch64 } */
/* { dg-options "-fno-tree-vectorize" } */
/* { dg-final { scan-assembler {fmul\tv[0-9]+\.4s} } } */
/* { dg-final { scan-assembler {fdiv\tv[0-9]+\.2d} } } */
/* { dg-final { scan-assembler {eor\tv[0-9]+\.16b} } } */

#include <streamclk.h>

void product(int n, const float *a, const float *b, float *c) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

static sclk_kernel void ratio(sclk_stream double x, sclk_stream double y, sclk_out double r) {
  r = x / y;
}

void ratios(int n, double x[n], double y[n], double r[n]) {
  ratio(x, y, r);
}

sclk_node void changes(sclk_stream unsigned x, sclk_out unsigned y) {
  y = x ^ sclk_fby(0, x);
}

/* On AArch64, a rebuilt loop is NEON code even where GCC's own vectoriser is off. */
/* { dg-require aarch64 } */
/* { dg-options "-fno-tree-vectorize" } */
/* { dg-final { scan-assembler {fmul\tv[0-9]+\.4s} } } */

void product(int n, const float *a, const float *b, float *c) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

/* Code that may not touch vector registers, or has no C library, gets no copies for wider units. */
/* { dg-require x86_64 } */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-variants "-mgeneral-regs-only" "-ffreestanding" } */

void add_columns(int n, int m, const int *a, int *b) {
#pragma streamclk kernel
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] += a[i * m + j];
}

/* { dg-final { scan-compiler "streamclk: rebuilt" } } */
/* { dg-final { scan-assembler-not "__cpu_model|ymm|zmm" } } */

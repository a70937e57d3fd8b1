/* Each kind of access and operation becomes the instruction that is made for it. */
/* { dg-require x86_64 } */
/* { dg-plugin-args "force" } */
/* { dg-options "-march=skylake-avx512" } */
#include <math.h>
#include <stdint.h>

#define KERNEL __attribute__((streamclk_kernel)) void

KERNEL difference(int n, const uint8_t *a, uint8_t *b) {
  for (int j = 0; j < n; j++)
    b[j] = (uint8_t)(a[j] - b[j]);
}

KERNEL average(int n, const uint8_t *a, uint8_t *b) {
  for (int j = 0; j < n; j++)
    b[j] = (uint8_t)((a[j] + 3 * b[j]) >> 2);
}

KERNEL keep_roots(int n, const double *a, double *b) {
  for (int j = 0; j < n; j++)
    if (a[j] > b[j])
      b[j] = floor(sqrt(a[j]));
}

KERNEL sum_pairs(int n, const float *a, float *b) {
  for (int j = 0; j < n; j++)
    b[j] = a[2 * j] + a[2 * j + 1];
}

/* { dg-final { scan-assembler "vpsubb\[^\n\]*zmm" } } */
/* { dg-final { scan-assembler "vpsrlw\[^\n\]*zmm" } } */
/* { dg-final { scan-assembler "vsqrtpd\[^\n\]*zmm" } } */
/* { dg-final { scan-assembler "vrndscalepd\[^\n\]*zmm" } } */
/* { dg-final { scan-assembler "vmovupd\t%zmm\[^\n\]*%k" } } */
/* { dg-final { scan-assembler "vperm\[it\]2ps" } } */
/* { dg-final { scan-assembler-not "vpinsr|vinsertps" } } */

/* Register blocks, for nests that are not plain products. */
/* { dg-do run } */
/* { dg-plugin-args "force report" } */

#include "testsuite/loops/aux/drive.h"

/* The factor gets an element for each row of a tile, which begins a row before the first factor. */
NEST(eliminate, double) {
  for (int i = 0; i < n; i++)
    c[i * n + i] += n + a[m] + b[m];
#pragma streamclk kernel
  for (int k = 0; k < n; k++) {
    double pivot = c[k * n + k];
    for (int i = k + 1; i < n; i++) {
      double factor = c[i * n + k] / pivot;
      for (int j = k + 1; j < n; j++)
        c[i * n + j] -= factor * c[k * n + j];
    }
  }
}

/* A tile is as wide as a block of bytes, but the sums are wider, so it takes several blocks. */
NEST(mix_bytes, unsigned char) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] -= (a[k * n + i] + 1) * (3 * b[k * m + j]) / 64;
}

int main(void) {
  DRIVE_DOUBLES(eliminate);
  DRIVE(mix_bytes, unsigned char, fill_bytes, APART);
}

/* { dg-final { scan-compiler-times "for i, 6 at a time" 2 } } */
/* { dg-final { scan-compiler "pack 'a'" } } */
/* { dg-final { same-bits } } */

/* A five-point stencil is rebuilt as vector code behind a guard, and keeps its bits. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force trace" } */

#include "testsuite/loops/aux/drive.h"

NEST(stencil, double) {
#pragma streamclk kernel
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      b[i * m + j] = 0.2 * (a[i * m + j] + a[i * m + j - 1] + a[i * m + j + 1] +
                            a[(i - 1) * m + j] + a[(i + 1) * m + j]);
}

int main(void) {
  DRIVE_DOUBLES(stencil);
  DRIVE(stencil, double, fill_doubles, OVERLAPPING);
}

/* { dg-final { scan-compiler-times "optimized: streamclk: rebuilt: .*vector" 1 } } */
/* { dg-final { scan-stderr {runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {[1-9][0-9]* because .*overlap} } } */
/* { dg-final { same-bits } } */

/* A triangular solve is rebuilt as vector code behind a guard, and keeps its bits. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force trace" } */

#include "testsuite/loops/aux/drive.h"

NEST(solve, double) {
#pragma streamclk kernel
  for (int r = 0; r < m; r++)
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++)
        b[i * m + r] -= a[i * n + j] * b[j * m + r];
      b[i * m + r] /= a[i * n + i] + n + 2;
    }
}

int main(void) {
  DRIVE_DOUBLES(solve);
  DRIVE(solve, double, fill_doubles, OVERLAPPING);
}

/* { dg-final { scan-compiler-times "optimized: streamclk: rebuilt: .*vector" 1 } } */
/* { dg-final { scan-stderr {runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {[1-9][0-9]* because .*overlap} } } */
/* { dg-final { same-bits } } */

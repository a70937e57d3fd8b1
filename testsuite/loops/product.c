/* A matrix product is rebuilt as vector code behind a guard, and keeps its bits. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force trace" } */

#include "testsuite/loops/aux/drive.h"

NEST(product, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n + 3; k++)
        c[i * m + j] += a[i * (n + 3) + k] * b[k * m + j];
}

int main(void) {
  DRIVE_DOUBLES(product);
  DRIVE(product, double, fill_doubles, OVERLAPPING);
}

/* { dg-final { scan-compiler-times "optimized: streamclk: rebuilt: .*vector" 1 } } */
/* { dg-final { scan-stderr {runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {[1-9][0-9]* because .*overlap} } } */
/* { dg-final { same-bits } } */

/* A transposition is rebuilt as vector code behind a guard, and keeps its bits. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force trace" } */

#include "testsuite/loops/aux/drive.h"

NEST(transpose, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}

int main(void) {
  DRIVE_DOUBLES(transpose);
  DRIVE(transpose, double, fill_doubles, OVERLAPPING);
}

/* { dg-final { scan-compiler-times "optimized: streamclk: rebuilt: .*vector" 1 } } */
/* { dg-final { scan-stderr {runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {[1-9][0-9]* because .*overlap} } } */
/* { dg-final { same-bits } } */

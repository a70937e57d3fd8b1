/* OpenMP's own loops are left to it. A marked loop inside one is rebuilt. */
/* { dg-do run } */
/* { dg-options "-fopenmp -fopt-info-loop-optimized-missed" } */
/* { dg-plugin-args "force isa=none" } */

#include "testsuite/loops/aux/drive.h"

// clang-format off
NEST(marked_outside, double) {
#pragma streamclk kernel /* { dg-missed "OpenMP has taken" } */
#pragma omp parallel for
  for (int i = 0; i < n; i++) /* { dg-bogus "streamclk: rebuilt" } */
    a[i] += b[i];
}

NEST(marked_inside, double) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma streamclk kernel
    for (int j = 0; j < m; j++) /* { dg-optimized "streamclk: rebuilt" } */
      a[i * m + j] += b[j];
  }
}
// clang-format on

int main(void) {
  DRIVE_DOUBLES(marked_outside);
  DRIVE_DOUBLES(marked_inside);
}

/* { dg-final { same-bits } } */

/* OpenMP may share what lives on the heap, but cannot copy it. */
/* { dg-options "-fopenmp" } */
#include <streamclk.h>

// clang-format off
sclk_kernel void next(sclk_stream int x, sclk_out int r) { r = x + 1; }

void copies(void) {
  sclk_memstream int small[4] = {0}, big[9000];
  sclk_stream int t[];
#pragma omp parallel private(big) /* { dg-error "would copy the memstream 'big'" } */
  next(big, big);
#pragma omp parallel for firstprivate(small, t) /* { dg-error "would copy the connector 't'" } */
  for (int i = 0; i < 4; i++)
    next(small, t);
#pragma omp task /* { dg-error "this task would copy the connector 't'" } */
  next(small, t);
}

/* Threads and tasks share memstreams and connectors, or declare their own. */
/* { dg-do run } */
/* { dg-options "-fopenmp" } */
#include "aux/expect.h"

sclk_kernel void next(sclk_stream int x, sclk_out int r) {
  r = x + 1;
}

int main(void) {
  sclk_memstream int big[9000], sized[SCLK_ANY] = sclk_alloc(sizeof(int), 3);
  sclk_memstream int varying[hidden(3)];
  sclk_stream int t[];
  big[0] = 3;
  varying[0] = 1;
#pragma omp parallel for default(none) shared(big, sized, varying) num_threads(2)
  for (int i = 0; i < 3; i++)
    sized[i] = big[0] + varying[0] + i * (int)sclk_count(sized);
#pragma omp task shared(sized, t)
  next(sized, t);
#pragma omp taskwait
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task
  {
    sclk_stream int own[];
    next(t, own);
    next(own, t);
  }
  EXPECT_STREAM(int, t, 7, 10, 13);
  return failures;
}

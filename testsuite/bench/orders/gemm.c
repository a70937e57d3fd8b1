/* C += A B with its three loops in each order, to be run with CONTRACT=fast. */
/* bench-peer: openblas -DOPENBLAS -lopenblas */
/* bench-variant: ijk-float -DREAL=float -DORDER=i,j,k */
/* bench-variant: ikj-float -DREAL=float -DORDER=i,k,j */
/* bench-variant: jik-float -DREAL=float -DORDER=j,i,k */
/* bench-variant: jki-float -DREAL=float -DORDER=j,k,i */
/* bench-variant: kij-float -DREAL=float -DORDER=k,i,j */
/* bench-variant: kji-float -DREAL=float -DORDER=k,j,i */
/* bench-variant: ijk-double -DREAL=double -DORDER=i,j,k */
/* bench-variant: ikj-double -DREAL=double -DORDER=i,k,j */
/* bench-variant: jik-double -DREAL=double -DORDER=j,i,k */
/* bench-variant: jki-double -DREAL=double -DORDER=j,k,i */
/* bench-variant: kij-double -DREAL=double -DORDER=k,i,j */
/* bench-variant: kji-double -DREAL=double -DORDER=k,j,i */

#include "testsuite/bench/bench.h"

#ifndef REAL
#define REAL double
#define ORDER i, j, k
#endif

#ifdef OPENBLAS
#include <cblas.h>

void product(int i_count, int j_count, int k_count, const REAL *a, const REAL *b, REAL *c) {
  _Generic(*c, float
           : cblas_sgemm, double
           : cblas_dgemm)(CblasRowMajor, CblasNoTrans, CblasNoTrans, i_count, j_count, k_count, 1,
                          a, k_count, b, j_count, 1, c, j_count);
}
#else
#define LOOP(counter)                                                                              \
  for (int counter = 0; counter < counter##_count;                                                 \
       counter++) /* NOLINT(bugprone-macro-parentheses) */
#define THREE_LOOPS(outer, middle, inner) LOOP(outer) LOOP(middle) LOOP(inner)
#define LOOPS(order) THREE_LOOPS(order)

BENCH_KERNEL void product(int i_count, int j_count, int k_count, const REAL *a, const REAL *b,
                          REAL *c) {
#pragma streamclk kernel
  LOOPS(ORDER) {
    c[i * j_count + j] += a[i * k_count + k] * b[k * j_count + j];
  }
}
#endif

static REAL *matrix(int count, bench_role role) {
  return sizeof(REAL) == sizeof(float) ? bench_floats(count, role) : bench_doubles(count, role);
}

int main(void) {
  int n = bench_size(10, 200, 1000), m = bench_size(11, 220, 1100), p = bench_size(12, 240, 1200);
  REAL *a = matrix(n * p, BENCH_INPUT), *b = matrix(p * m, BENCH_INPUT);
  REAL *c = matrix(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    product(n, m, p, a, b, c);
  bench_work(2.0 * n * m * p, "FLOP");
  return bench_report();
}

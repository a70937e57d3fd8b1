/* QR factorisation by modified Gram-Schmidt; the columns of A become those of Q. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void orthogonalise(int m, int n, double a[m][n], double r[n][n]) {
#pragma streamclk kernel
  for (int k = 0; k < n; k++) {
    double square = 0;
    for (int i = 0; i < m; i++)
      square += a[i][k] * a[i][k];
    r[k][k] = sqrt(square);
    for (int i = 0; i < m; i++)
      a[i][k] /= r[k][k];
    for (int j = k + 1; j < n; j++) {
      double dot = 0;
      for (int i = 0; i < m; i++)
        dot += a[i][k] * a[i][j];
      r[k][j] = dot;
      for (int i = 0; i < m; i++)
        a[i][j] -= dot * a[i][k];
    }
  }
}

int main(void) {
  int m = bench_size(16, 240, 900), n = bench_size(12, 200, 700);
  void *a = bench_doubles(m * n, BENCH_OUTPUT), *r = bench_doubles(n * n, BENCH_OUTPUT);
  while (bench_repeat())
    orthogonalise(m, n, a, r);
  bench_work(2.0 * m * n * n, "FLOP");
  return bench_report();
}

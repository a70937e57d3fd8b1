/* D = (A B) C in floats, row by row, through a temporary matrix. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void chain(int n, int p, int q, int m, float a[n][p], float b[p][q], float c[q][m],
                        float ab[n][q], float d[n][m]) {
#pragma streamclk kernel
  {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < q; j++)
        ab[i][j] = 0;
      for (int k = 0; k < p; k++)
        for (int j = 0; j < q; j++)
          ab[i][j] += a[i][k] * b[k][j];
    }
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < m; j++)
        d[i][j] = 0;
      for (int k = 0; k < q; k++)
        for (int j = 0; j < m; j++)
          d[i][j] += ab[i][k] * c[k][j];
    }
  }
}

int main(void) {
  int n = bench_size(12, 180, 1000), p = bench_size(13, 190, 1100);
  int q = bench_size(14, 210, 1200), m = bench_size(15, 220, 1300);
  void *a = bench_floats(n * p, BENCH_INPUT), *b = bench_floats(p * q, BENCH_INPUT),
       *c = bench_floats(q * m, BENCH_INPUT);
  void *ab = bench_floats(n * q, BENCH_OUTPUT), *d = bench_floats(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    chain(n, p, q, m, a, b, c, ab, d);
  bench_work(2.0 * n * q * (p + m), "FLOP");
  return bench_report();
}

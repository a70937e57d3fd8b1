/* Scales each column of a table to unit length. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void normalise(int n, int m, double table[n][m]) {
#pragma streamclk kernel
  for (int j = 0; j < m; j++) {
    double square = 0;
    for (int i = 0; i < n; i++)
      square += table[i][j] * table[i][j];
    double scale = 1 / sqrt(square);
    for (int i = 0; i < n; i++)
      table[i][j] *= scale;
  }
}

int main(void) {
  int n = bench_size(18, 300, 3500), m = bench_size(13, 260, 2800);
  void *table = bench_doubles(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    normalise(n, m, table);
  bench_work((double)n * m, "cell");
  return bench_report();
}

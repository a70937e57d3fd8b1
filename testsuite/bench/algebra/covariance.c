/* The covariance matrix of m variables, from n observations that are centred in place. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void covariance(int n, int m, double data[n][m], double mean[m], double result[m][m]) {
#pragma streamclk kernel
  {
    for (int j = 0; j < m; j++)
      mean[j] = 0;
    for (int t = 0; t < n; t++)
      for (int j = 0; j < m; j++)
        mean[j] += data[t][j];
    for (int j = 0; j < m; j++)
      mean[j] /= n;
    for (int t = 0; t < n; t++)
      for (int j = 0; j < m; j++)
        data[t][j] -= mean[j];
    for (int i = 0; i < m; i++)
      for (int j = 0; j <= i; j++) {
        double sum = 0;
        for (int t = 0; t < n; t++)
          sum += data[t][i] * data[t][j];
        result[i][j] = result[j][i] = sum / (n - 1);
      }
  }
}

int main(void) {
  int n = bench_size(18, 260, 1200), m = bench_size(12, 220, 900);
  void *data = bench_doubles(n * m, BENCH_OUTPUT), *mean = bench_doubles(m, BENCH_OUTPUT),
       *result = bench_doubles(m * m, BENCH_OUTPUT);
  while (bench_repeat())
    covariance(n, m, data, mean, result);
  bench_work((double)n * m * m, "FLOP");
  return bench_report();
}

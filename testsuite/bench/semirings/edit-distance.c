/* The table of Levenshtein distances between the prefixes of two strings. */

#include "testsuite/bench/bench.h"

static inline int smaller(int a, int b) {
  return a < b ? a : b;
}

BENCH_KERNEL void fill_table(int n, int m, const unsigned char *a, const unsigned char *b,
                             int d[n + 1][m + 1]) {
#pragma streamclk kernel
  {
    for (int j = 0; j <= m; j++)
      d[0][j] = j;
    for (int i = 1; i <= n; i++) {
      d[i][0] = i;
      for (int j = 1; j <= m; j++) {
        int replace = d[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
        d[i][j] = smaller(replace, smaller(d[i - 1][j], d[i][j - 1]) + 1);
      }
    }
  }
}

int main(void) {
  int n = bench_size(17, 400, 4000), m = bench_size(20, 450, 4500);
  unsigned char *a = bench_bytes(n, BENCH_INPUT);
  for (int i = 0; i < n; i++)
    a[i] %= 4;
  unsigned char *b = bench_bytes(m, BENCH_INPUT);
  for (int i = 0; i < m; i++)
    b[i] %= 4;
  void *d = bench_ints((n + 1) * (m + 1), 1, BENCH_OUTPUT);
  while (bench_repeat())
    fill_table(n, m, a, b, d);
  bench_work((double)n * m, "cell");
  return bench_report();
}

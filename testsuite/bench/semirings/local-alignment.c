/* Smith-Waterman scores of two sequences, and the best of them. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

static inline int larger(int a, int b) {
  return a > b ? a : b;
}

BENCH_KERNEL int align(int n, int m, const unsigned char *a, const unsigned char *b, int *score) {
  int best = 0;
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      int paired = score[(i - 1) * m + j - 1] + (a[i] == b[j] ? 3 : -2);
      int gapped = larger(score[(i - 1) * m + j], score[i * m + j - 1]) - 2;
      score[i * m + j] = larger(0, larger(paired, gapped));
      best = larger(best, score[i * m + j]);
    }
  return best;
}

int main(void) {
  int n = bench_size(17, 400, 4000), m = bench_size(20, 450, 4500);
  unsigned char *a = bench_bytes(n, BENCH_INPUT);
  for (int i = 0; i < n; i++)
    a[i] %= 4;
  unsigned char *b = bench_bytes(m, BENCH_INPUT);
  for (int i = 0; i < m; i++)
    b[i] %= 4;
  int *score = bench_ints(n * m, 1, BENCH_OUTPUT), *best = bench_ints(1, 1, BENCH_OUTPUT);
  while (bench_repeat())
    *best = align(n, m, a, b, score);
  bench_work((double)n * m, "cell");
  return bench_report();
}

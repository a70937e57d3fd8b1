/* The most base pairs that each stretch of an RNA strand can form, by Nussinov's recurrence. */

#include "testsuite/bench/bench.h"

static inline int larger(int a, int b) {
  return a > b ? a : b;
}

BENCH_KERNEL void fold(int n, const unsigned char *base, int pairs[n][n]) {
#pragma streamclk kernel
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      int best = j - i > 1 ? pairs[i + 1][j - 1] + (base[i] + base[j] == 3) : 0;
      for (int k = i; k < j; k++)
        best = larger(best, pairs[i][k] + pairs[k + 1][j]);
      pairs[i][j] = best;
    }
}

int main(void) {
  int n = bench_size(18, 250, 1500);
  unsigned char *base = bench_bytes(n, BENCH_INPUT);
  for (int i = 0; i < n; i++)
    base[i] %= 4;
  void *pairs = bench_ints(n * n, 1, BENCH_OUTPUT);
  while (bench_repeat())
    fold(n, base, pairs);
  bench_work((double)n * n * n / 6, "step");
  return bench_report();
}

/* Which nodes of a graph reach which, by Warshall, with a byte for each pair. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void close_up(int n, unsigned char reaches[n][n]) {
#pragma streamclk kernel
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        reaches[i][j] |= reaches[i][k] & reaches[k][j];
}

int main(void) {
  int n = bench_size(15, 220, 900);
  int *draws = bench_ints(n * n, n, BENCH_INPUT);
  unsigned char *reaches = bench_bytes(n * n, BENCH_OUTPUT);
  /* About one edge from each node, so that the closure is neither empty nor full. */
  for (int i = 0; i < n * n; i++)
    reaches[i] = draws[i] == 0;
  while (bench_repeat())
    close_up(n, (void *)reaches);
  bench_work((double)n * n * n, "step");
  return bench_report();
}

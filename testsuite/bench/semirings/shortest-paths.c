/* Distances between all pairs of nodes, by Floyd and Warshall. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void shorten(int n, int *distance) {
#pragma streamclk kernel
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int through = distance[i * n + k] + distance[k * n + j];
        if (through < distance[i * n + j])
          distance[i * n + j] = through;
      }
}

int main(void) {
  int n = bench_size(13, 200, 1000);
  int *distance = bench_ints(n * n, 10000, BENCH_OUTPUT);
  for (int i = 0; i < n; i++)
    distance[i * n + i] = 0;
  while (bench_repeat())
    shorten(n, distance);
  bench_work((double)n * n * n, "step");
  return bench_report();
}

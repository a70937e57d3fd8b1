/* The assignment step of k-means: the nearest centre to each point. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void assign(int n, int centres, int rank, const float *point, const float *centre,
                         int *nearest) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    float least = INFINITY;
    int choice = 0;
    for (int c = 0; c < centres; c++) {
      float square = 0;
      for (int d = 0; d < rank; d++) {
        float gap = point[i * rank + d] - centre[c * rank + d];
        square += gap * gap;
      }
      if (square < least) {
        least = square;
        choice = c;
      }
    }
    nearest[i] = choice;
  }
}

int main(void) {
  int n = bench_size(20, 2000, 100000), centres = bench_size(3, 30, 120),
      rank = bench_size(3, 12, 36);
  float *point = bench_floats(n * rank, BENCH_INPUT),
        *centre = bench_floats(centres * rank, BENCH_INPUT);
  int *nearest = bench_ints(n, 1, BENCH_OUTPUT);
  while (bench_repeat())
    assign(n, centres, rank, point, centre, nearest);
  bench_work(3.0 * n * centres * rank, "FLOP");
  return bench_report();
}

/* Two rank-4 tensors contracted over two indices, as in coupled-cluster chemistry. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void contract(int o, int v, double t[v][o][v][o], double w[v][o][v][o],
                           double r[v][v][o][o]) {
#pragma streamclk kernel
  for (int a = 0; a < v; a++)
    for (int b = 0; b < v; b++)
      for (int i = 0; i < o; i++)
        for (int j = 0; j < o; j++) {
          double sum = 0;
          for (int c = 0; c < v; c++)
            for (int k = 0; k < o; k++)
              sum += t[a][i][c][k] * w[c][k][b][j];
          r[a][b][i][j] += sum;
        }
}

int main(void) {
  int o = bench_size(3, 10, 20), v = bench_size(4, 18, 40), count = o * o * v * v;
  void *t = bench_doubles(count, BENCH_INPUT), *w = bench_doubles(count, BENCH_INPUT),
       *r = bench_doubles(count, BENCH_OUTPUT);
  while (bench_repeat())
    contract(o, v, t, w, r);
  bench_work(2.0 * count * o * v, "FLOP");
  return bench_report();
}

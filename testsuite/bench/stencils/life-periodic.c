/* One generation of Conway's Life on a torus of bytes, with the wrap written as a remainder. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void generation(int n, int m, unsigned char now[n][m], unsigned char next[n][m]) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int up = (i + n - 1) % n, down = (i + 1) % n, left = (j + m - 1) % m, right = (j + 1) % m;
      int neighbours = now[up][left] + now[up][j] + now[up][right] + now[i][left] + now[i][right] +
                       now[down][left] + now[down][j] + now[down][right];
      next[i][j] = neighbours == 3 || (neighbours == 2 && now[i][j]);
    }
}

int main(void) {
  int n = bench_size(14, 400, 3900), m = bench_size(19, 450, 4200);
  unsigned char *now = bench_bytes(n * m, BENCH_INPUT);
  for (int i = 0; i < n * m; i++)
    now[i] &= 1;
  void *next = bench_bytes(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    generation(n, m, (void *)now, next);
  bench_work((double)n * m, "cell");
  return bench_report();
}

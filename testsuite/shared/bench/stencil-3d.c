/* A 7-point stencil on 256 x 256 x 256 doubles. */
#include <streamclk/shared.h>

enum {
  ROWS = 256,
  N = 256
};

#define ROW [N][N]

static sclk_kernel void fill(sclk_out double x) {
  x = (double)((7 * sclk_index(0) + 3 * sclk_index(1) + sclk_index(2)) & 63);
}

static sclk_kernel void step(sclk_stream double x, sclk_out double r) {
  r = 0.4 * x + 0.1 * (sclk_at(x, -1, 0, 0) + sclk_at(x, 1, 0, 0) + sclk_at(x, 0, -1, 0) +
                       sclk_at(x, 0, 1, 0) + sclk_at(x, 0, 0, -1) + sclk_at(x, 0, 0, 1));
}

static inline double point(double(*x) ROW, int i, int j, int k, int left, int right) {
  return 0.4 * x[i][j][k] + 0.1 * (x[i - 1][j][k] + x[i + 1][j][k] + x[i][(j + N - 1) % N][k] +
                                   x[i][(j + 1) % N][k] + x[i][j][left] + x[i][j][right]);
}

static void by_hand(int lo, int hi, double(*restrict x) ROW, double(*restrict r) ROW) {
  for (int i = lo; i < hi; i++) {
    for (int j = 0; j < N; j++) {
      r[i][j][0] = point(x, i, j, 0, N - 1, 1);
      for (int k = 1; k < N - 1; k++)
        r[i][j][k] = point(x, i, j, k, k - 1, k + 1);
      r[i][j][N - 1] = point(x, i, j, N - 1, N - 2, 0);
    }
  }
}

#include "testsuite/shared/bench/harness.h"

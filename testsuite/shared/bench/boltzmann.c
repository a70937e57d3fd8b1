/* A lattice Boltzmann step (D2Q9, with one relaxation time) on 1024 x 1024 cells of doubles. */
#include <streamclk/shared.h>

enum {
  ROWS = 1024,
  N = 1024,
  Q = 9
};

#define ROW [N][Q]

static const int down[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int across[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const double weight[Q] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                                 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

static inline void collide(const double f[Q], double next[Q]) {
  double density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
  double inverse = 1 / density;
  double u = (f[1] - f[3] + f[5] - f[6] - f[7] + f[8]) * inverse;
  double v = (f[2] - f[4] + f[5] + f[6] - f[7] - f[8]) * inverse;
  double rest = 1 - 1.5 * (u * u + v * v);
  const double along[Q] = {0, u, v, -u, -v, u + v, v - u, -u - v, u - v};
  for (int q = 0; q < Q; q++)
    next[q] = f[q] + 1.2 * (weight[q] * density * (rest + along[q] * (3 + 4.5 * along[q])) - f[q]);
}

static sclk_kernel void fill(sclk_out double f[Q]) {
  for (int q = 0; q < Q; q++)
    f[q] = weight[q] * (1 + 0.001 * (double)((5 * sclk_index(0) + sclk_index(1) + q) & 15));
}

static sclk_kernel void step(sclk_stream double f[Q], sclk_out double next[Q]) {
  double arrived[Q], relaxed[Q];
  for (int q = 0; q < Q; q++)
    arrived[q] = sclk_at(f, -down[q], -across[q])[q];
  collide(arrived, relaxed);
  for (int q = 0; q < Q; q++)
    next[q] = relaxed[q];
}

static inline void cell(double(*f) ROW, double(*next) ROW, int i, int j, int left, int right) {
  double arrived[Q];
  for (int q = 0; q < Q; q++)
    arrived[q] = f[i - down[q]][across[q] > 0 ? left : across[q] < 0 ? right : j][q];
  collide(arrived, next[i][j]);
}

static void by_hand(int lo, int hi, double(*restrict f) ROW, double(*restrict next) ROW) {
  for (int i = lo; i < hi; i++) {
    cell(f, next, i, 0, N - 1, 1);
    for (int j = 1; j < N - 1; j++)
      cell(f, next, i, j, j - 1, j + 1);
    cell(f, next, i, N - 1, N - 2, 0);
  }
}

#include "testsuite/shared/bench/harness.h"

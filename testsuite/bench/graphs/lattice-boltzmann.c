/* One step of a D3Q19 lattice Boltzmann flow past spheres, as a structure of arrays. The rate
 * counts the bytes read and written, as that of limits/copy.c does. */

#include "testsuite/bench/bench.h"

enum {
  Q = 19
};

static const int cx[Q] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
static const int cy[Q] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
static const int cz[Q] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
static const int opposite[Q] = {0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15, 18, 17};

#define WEIGHT(q) ((q) == 0 ? 1.0 / 3 : (q) < 7 ? 1.0 / 18 : 1.0 / 36)
#define ALONG(q, ux, uy, uz) (cx[q] * (ux) + cy[q] * (uy) + cz[q] * (uz))
#define EQUILIBRIUM(q, rho, cu, uu) (WEIGHT(q) * (rho) * (1 + 3 * (cu) + 4.5 * (cu) * (cu) - (uu)))

#ifdef __STREAMCLK__
#include <streamclk.h>

sclk_block void pull(sclk_stream double src[Q], sclk_export double f[Q]) {
  for (int q = 0; q < Q; q++)
    f[q] = sclk_at(src, -cz[q], -cy[q], -cx[q])[q];
}

sclk_block sclk_preds(pull) void moments(double f[Q], sclk_export double rho,
                                         sclk_export double u[3]) {
  double mass = 0, flux[3] = {0};
  for (int q = 0; q < Q; q++) {
    mass += f[q];
    flux[0] += cx[q] * f[q];
    flux[1] += cy[q] * f[q];
    flux[2] += cz[q] * f[q];
  }
  rho = mass;
  for (int d = 0; d < 3; d++)
    u[d] = flux[d] / rho;
}

sclk_block sclk_preds(pull, moments) void collide(double omega, unsigned char solid, double f[Q],
                                                  double rho, double u[3], sclk_out double dst[Q]) {
  if (solid) {
    for (int q = 0; q < Q; q++)
      dst[q] = f[opposite[q]];
  } else {
    double uu = 1.5 * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
    for (int q = 0; q < Q; q++) {
      double cu = ALONG(q, u[0], u[1], u[2]);
      dst[q] = f[q] + omega * (EQUILIBRIUM(q, rho, cu, uu) - f[q]);
    }
  }
}

sclk_graph(collide) static void update(double omega, sclk_stream unsigned char solid,
                                       sclk_stream double src[Q], sclk_out double dst[Q]);

BENCH_KERNEL void step(int n, double omega, unsigned char solid[n][n][n], double src[Q][n][n][n],
                       double dst[Q][n][n][n]) {
  update(omega, solid, sclk_soa(src), sclk_soa(dst));
}
#else
BENCH_KERNEL void step(int n, double omega, unsigned char solid[restrict n][n][n],
                       double src[restrict Q][n][n][n], double dst[restrict Q][n][n][n]) {
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        double f[Q], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma GCC unroll 19
        for (int q = 0; q < Q; q++) {
          f[q] = src[q][z - cz[q]][y - cy[q]][x - cx[q]];
          rho += f[q];
          ux += cx[q] * f[q];
          uy += cy[q] * f[q];
          uz += cz[q] * f[q];
        }
        if (solid[z][y][x]) {
#pragma GCC unroll 19
          for (int q = 0; q < Q; q++)
            dst[q][z][y][x] = f[opposite[q]];
          continue;
        }
        ux /= rho;
        uy /= rho;
        uz /= rho;
        double uu = 1.5 * (ux * ux + uy * uy + uz * uz);
#pragma GCC unroll 19
        for (int q = 0; q < Q; q++) {
          double cu = ALONG(q, ux, uy, uz);
          dst[q][z][y][x] = f[q] + omega * (EQUILIBRIUM(q, rho, cu, uu) - f[q]);
        }
      }
}
#endif

/* Spheres of radius 4, every 16 cells. */
static bool is_solid(size_t z, size_t y, size_t x) {
  int dz = (int)(z % 16) - 8, dy = (int)(y % 16) - 8, dx = (int)(x % 16) - 8;
  return dz * dz + dy * dy + dx * dx <= 16;
}

int main(void) {
  int n = bench_size(11, 24, 110);
  size_t cells = (size_t)n * n * n;
  unsigned char *solid = bench_bytes(cells, BENCH_INPUT);
  double *src = bench_doubles(Q * cells, BENCH_INPUT);
  void *dst = bench_doubles(Q * cells, BENCH_OUTPUT);
  for (size_t i = 0; i < cells; i++)
    solid[i] = is_solid(i / n / n, i / n % n, i % n);
  for (size_t i = 0; i < Q * cells; i++)
    src[i] = WEIGHT(i / cells) * (1 + src[i] / 10);
  while (bench_repeat())
    step(n, 1.2, (void *)solid, (void *)src, dst);
  bench_work((2.0 * Q * sizeof(double) + 1) * (n - 2) * (n - 2) * (n - 2), "B");
  return bench_report();
}

/* Harris corners on 4096 by 4096 floats: gradients, their products, 3 by 3 sums, the response. */
/* bench-growth: large tenfold */
/* bench-peer: halide -DHALIDE {folder}/halide.cc -I/usr/include/halide14 -lHalide14 -lstdc++ */

#include "testsuite/bench/bench.h"

#define GRADIENT_X(at)                                                                             \
  ((at(-1, 1) - at(-1, -1) + 2 * (at(0, 1) - at(0, -1)) + at(1, 1) - at(1, -1)) * (1.0F / 12))
#define GRADIENT_Y(at)                                                                             \
  ((at(1, -1) - at(-1, -1) + 2 * (at(1, 0) - at(-1, 0)) + at(1, 1) - at(-1, 1)) * (1.0F / 12))
#define BOX(at)                                                                                    \
  (at(-1, -1) + at(-1, 0) + at(-1, 1) + at(0, -1) + at(0, 0) + at(0, 1) + at(1, -1) + at(1, 0) +   \
   at(1, 1))
#define RESPONSE(xx, xy, yy) ((xx) * (yy) - (xy) * (xy)-0.04F * ((xx) + (yy)) * ((xx) + (yy)))

#ifdef __STREAMCLK__
#include <streamclk.h>

#define AT(dy, dx) sclk_at(v, dy, dx)

sclk_kernel void gradients(sclk_stream float v, sclk_out float gx, sclk_out float gy) {
  gx = GRADIENT_X(AT);
  gy = GRADIENT_Y(AT);
}

sclk_kernel void product(sclk_stream float a, sclk_stream float b, sclk_out float r) {
  r = a * b;
}

sclk_kernel void box(sclk_stream float v, sclk_out float r) {
  r = BOX(AT);
}

sclk_kernel void response(sclk_stream float xx, sclk_stream float xy, sclk_stream float yy,
                          sclk_out float r) {
  r = RESPONSE(xx, xy, yy);
}

BENCH_KERNEL void harris(int n, int m, float image[n][m], float corners[n][m]) {
  sclk_stream float gx[], gy[], xx[], xy[], yy[];
  gradients(image, gx, gy);
  product(gx, gx, xx);
  product(gx, gy, xy);
  product(gy, gy, yy);
  box(xx, xx);
  box(xy, xy);
  box(yy, yy);
  response(xx, xy, yy, corners);
}
#elif defined HALIDE
void harris(int n, int m, float image[n][m], float result[n][m]);
#else
#define AT(dy, dx) v[i + (dy)][j + (dx)]
#define EACH(margin)                                                                               \
  for (int i = (margin); i < n - (margin); i++)                                                    \
    for (int j = (margin); j < m - (margin); j++)

static void product(int n, int m, float a[n][m], float b[n][m], float r[restrict n][m]) {
  EACH(1) r[i][j] = a[i][j] * b[i][j];
}

static void box(int n, int m, float v[n][m], float r[restrict n][m]) {
  EACH(2) r[i][j] = BOX(AT);
}

BENCH_KERNEL void harris(int n, int m, float v[restrict n][m], float corners[restrict n][m]) {
  /* Kept between calls, so that only the first pays for its pages. */
  static void *memory;
  if (!memory)
    memory = malloc(6 * sizeof(float[n][m]));
  float(*t)[n][m] = memory;
  EACH(1) t[0][i][j] = GRADIENT_X(AT);
  EACH(1) t[1][i][j] = GRADIENT_Y(AT);
  for (int k = 0; k < 3; k++) {
    product(n, m, t[k / 2], t[(k + 1) / 2], t[2]);
    box(n, m, t[2], t[3 + k]);
  }
  EACH(2) corners[i][j] = RESPONSE(t[3][i][j], t[4][i][j], t[5][i][j]);
}
#endif

int main(void) {
  int n = bench_grown(bench_size(40, 1296, 4096)), m = bench_size(41, 1296, 4096);
  void *image = bench_floats((size_t)n * m, BENCH_INPUT);
  void *corners = bench_floats((size_t)n * m, BENCH_OUTPUT);
  while (bench_repeat())
    harris(n, m, image, corners);
  bench_work((double)n * m, "pixel");
  return bench_report();
}

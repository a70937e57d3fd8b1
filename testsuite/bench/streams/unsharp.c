/* An unsharp mask on 4096 by 4096 floats: a 5 by 5 separable blur, sharpening, a threshold. */
/* bench-growth: large tenfold */
/* bench-peer: halide -DHALIDE {folder}/halide.cc -I/usr/include/halide14 -lHalide14 -lstdc++ */

#include "testsuite/bench/bench.h"

#define BLUR(at) ((at(-2) + 4 * at(-1) + 6 * at(0) + 4 * at(1) + at(2)) * (1.0F / 16))
#define SHARPEN(v, soft) (4 * (v)-3 * (soft))
#define MASK(v, soft, sharp) (fabsf((v) - (soft)) < 0.1F ? (v) : (sharp))

#ifdef __STREAMCLK__
#include <streamclk.h>

#define DOWN(d) sclk_at(v, d, 0)
#define ACROSS(d) sclk_at(v, 0, d)

sclk_kernel void blur_down(sclk_stream float v, sclk_out float r) {
  r = BLUR(DOWN);
}

sclk_kernel void blur_across(sclk_stream float v, sclk_out float r) {
  r = BLUR(ACROSS);
}

sclk_kernel void sharpen(sclk_stream float v, sclk_stream float soft, sclk_out float r) {
  r = SHARPEN(v, soft);
}

sclk_kernel void mask(sclk_stream float v, sclk_stream float soft, sclk_stream float sharp,
                      sclk_out float r) {
  r = MASK(v, soft, sharp);
}

BENCH_KERNEL void unsharp(int n, int m, float image[n][m], float result[n][m]) {
  sclk_stream float soft[], sharp[];
  blur_down(image, soft);
  blur_across(soft, soft);
  sharpen(image, soft, sharp);
  mask(image, soft, sharp, result);
}
#elif defined HALIDE
void unsharp(int n, int m, float image[n][m], float result[n][m]);
#else
#define DOWN(d) image[i + (d)][j]
#define ACROSS(d) t[0][i][j + (d)]
#define EACH(margin)                                                                               \
  for (int i = 2; i < n - 2; i++)                                                                  \
    for (int j = (margin); j < m - (margin); j++)

BENCH_KERNEL void unsharp(int n, int m, float image[restrict n][m], float result[restrict n][m]) {
  /* Kept between calls, so that only the first pays for its pages. */
  static void *memory;
  if (!memory)
    memory = malloc(3 * sizeof(float[n][m]));
  float(*t)[n][m] = memory;
  EACH(0) t[0][i][j] = BLUR(DOWN);
  EACH(2) t[1][i][j] = BLUR(ACROSS);
  EACH(2) t[2][i][j] = SHARPEN(image[i][j], t[1][i][j]);
  EACH(2) result[i][j] = MASK(image[i][j], t[1][i][j], t[2][i][j]);
}
#endif

int main(void) {
  int n = bench_grown(bench_size(40, 1296, 4096)), m = bench_size(41, 1296, 4096);
  void *image = bench_floats((size_t)n * m, BENCH_INPUT);
  void *result = bench_floats((size_t)n * m, BENCH_OUTPUT);
  while (bench_repeat())
    unsharp(n, m, image, result);
  bench_work((double)n * m, "pixel");
  return bench_report();
}

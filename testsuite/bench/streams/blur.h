/* A separable 3 by 3 blur with the nearest pixel past each edge, on 4096 by 4096 floats. This is
   its plain form and its driver; the includer gives the form with streams. */

#include "testsuite/bench/bench.h"

void blur(int n, int m, float image[n][m], float result[n][m]);

#ifndef __STREAMCLK__
BENCH_KERNEL void blur(int n, int m, float image[restrict n][m], float result[restrict n][m]) {
  /* Kept between calls, so that only the first pays for its pages. */
  static void *memory;
  if (!memory)
    memory = malloc(sizeof(float[n][m]));
  float(*restrict t)[m] = memory;
  for (int i = 0; i < n; i++) {
    t[i][0] = (image[i][0] + image[i][0] + image[i][1]) * (1.0F / 3);
    for (int j = 1; j < m - 1; j++)
      t[i][j] = (image[i][j - 1] + image[i][j] + image[i][j + 1]) * (1.0F / 3);
    t[i][m - 1] = (image[i][m - 2] + image[i][m - 1] + image[i][m - 1]) * (1.0F / 3);
  }
  for (int i = 0; i < n; i++) {
    int above = i > 0 ? i - 1 : 0, below = i < n - 1 ? i + 1 : i;
    for (int j = 0; j < m; j++)
      result[i][j] = (t[above][j] + t[i][j] + t[below][j]) * (1.0F / 3);
  }
}
#endif

int main(void) {
  int n = bench_grown(bench_size(20, 1296, 4096)), m = bench_size(21, 1296, 4096);
  void *image = bench_floats((size_t)n * m, BENCH_INPUT);
  void *result = bench_floats((size_t)n * m, BENCH_OUTPUT);
  while (bench_repeat())
    blur(n, m, image, result);
  bench_work((double)n * m, "pixel");
  return bench_report();
}

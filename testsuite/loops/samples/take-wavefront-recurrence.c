/* In-place recurrence on the west, north and north-east cells: tiling needs a skew, interchange is
 * illegal. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int m, double *g, const double *src) {
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      g[i * m + j] = 0.4 * g[i * m + j - 1] + 0.35 * g[(i - 1) * m + j] -
                     0.2 * g[(i - 1) * m + j + 1] + src[i * m + j];
}

static void run(int n, int m) {
  double *g = doubles(n * m), *src = doubles(n * m);
  kernel(n, m, g, src);
  finish(g, sizeof *g * n * m);
  free(src);
}

int main(void) {
  static const int sizes[][2] = {{0, 0},  {0, 5},   {5, 0},    {1, 1},      {2, 3},
                                 {7, 13}, {37, 31}, {64, 128}, {263, 1031}, {523, 269}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}

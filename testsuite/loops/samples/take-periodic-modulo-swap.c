/* Time loop that swaps two pointers, around a stencil made periodic with %. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) float *kernel(int n, int m, int steps, float *cur, float *next) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        next[i * m + j] = 0.5f * cur[i * m + j] + 0.2f * cur[(i + n - 1) % n * m + j] +
                          0.05f * cur[(i + 1) % n * m + j] + 0.15f * cur[i * m + (j + m - 1) % m] +
                          0.1f * cur[i * m + (j + 1) % m];
    float *old = cur;
    cur = next;
    next = old;
  }
  return cur;
}

static void run(int n, int m, int steps) {
  float *a = floats(n * m), *b = floats(n * m);
  int in_first = kernel(n, m, steps, a, b) == a;
  mix(&in_first, sizeof in_first);
  finish(a, sizeof *a * n * m);
  finish(b, sizeof *b * n * m);
}

int main(void) {
  static const int sizes[][3] = {{0, 0, 2},    {5, 7, 0},     {1, 1, 1},
                                 {2, 3, 2},    {7, 13, 5},    {37, 31, 70},
                                 {64, 128, 4}, {131, 523, 9}, {269, 67, 38}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1], sizes[s][2]);
    printf("%d %d %d %016llx\n", sizes[s][0], sizes[s][1], sizes[s][2], (unsigned long long)hash);
  }
  return 0;
}

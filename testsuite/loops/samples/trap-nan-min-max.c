/* Minima and maxima written four ways, over NaN, infinities and zeros of both signs; order and
 * operand side matter. */
#include "testsuite/loops/samples/samples.h"

#include <math.h>

__attribute__((noinline)) void kernel(int n, int m, const float *a, float *out) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    float lo = INFINITY, lo2 = INFINITY, hi = -INFINITY, hi2 = -INFINITY;
    for (int j = 0; j < m; j++) {
      float v = a[i * m + j];
      lo = v < lo ? v : lo;
      lo2 = lo2 < v ? lo2 : v;
      if (v >= hi)
        hi = v;
      if (!(v <= hi2))
        hi2 = v;
    }
    out[4 * i] = lo;
    out[4 * i + 1] = lo2;
    out[4 * i + 2] = hi;
    out[4 * i + 3] = hi2;
  }
}

static void run(int n, int m) {
  const float odd[] = {0.0f, -0.0f, NAN, 1.5f, -1.5f, INFINITY, -INFINITY};
  float *a = floats(n * m), *out = floats(4 * n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (i % 7 < 6 || rnd() % 9 == 0)
        a[i * m + j] = odd[rnd() % (i % 7 < 6 ? 2 + i % 7 : 3)];
  kernel(n, m, a, out);
  for (int i = 0; i < 4 * n; i++)
    if (isnan(out[i]))
      out[i] = 12345;
  finish(out, sizeof *out * 4 * n);
  free(a);
}

int main(void) {
  static const int sizes[][2] = {{0, 0},  {0, 5},   {5, 0},   {1, 1},    {2, 3},
                                 {7, 13}, {37, 31}, {263, 5}, {131, 523}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}

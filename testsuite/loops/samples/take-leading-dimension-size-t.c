/* Column-major update with size_t counters and three different leading dimensions; the padding must
 * survive. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(size_t n, size_t m, size_t k, const double *a, size_t lda,
                                      const double *b, size_t ldb, double *c, size_t ldc) {
#pragma streamclk kernel
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++)
      for (size_t p = 0; p < k; p++)
        c[i + j * ldc] -= a[i + p * lda] * b[j + p * ldb];
}

static void run(int n, int m, int k) {
  size_t lda = n + 3, ldb = m, ldc = n + 8;
  double *a = doubles(lda * k), *b = doubles(ldb * k), *c = doubles(ldc * m);
  kernel(n, m, k, a, lda, b, ldb, c, ldc);
  finish(c, sizeof *c * ldc * m);
  free(a);
  free(b);
}

int main(void) {
  static const int sizes[][3] = {{0, 0, 0},      {3, 0, 5},     {3, 5, 0},   {0, 3, 5},
                                 {1, 1, 1},      {2, 3, 5},     {13, 7, 11}, {32, 64, 16},
                                 {67, 263, 131}, {271, 37, 293}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1], sizes[s][2]);
    printf("%d %d %d %016llx\n", sizes[s][0], sizes[s][1], sizes[s][2], (unsigned long long)hash);
  }
  return 0;
}

/* Source and destination are apart, equal, shifted by one, by a row, or share only their last and
 * first element. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int m, double *dst, const double *src) {
#pragma streamclk kernel
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      dst[i * m + j] = 0.75 * src[i * m + j] + 0.125 * dst[i * m + j] + 1;
}

static void run(int n, int m) {
  int all = n * m, last = all ? all - 1 : 0;
  const int shifts[] = {all, 0, 1, -1, 3, m, -m, m - 1, 1 - m, last, -last};
  for (size_t s = 0; s < sizeof shifts / sizeof shifts[0]; s++) {
    int count = 3 * all + 8;
    double *pool = doubles(count), *src = pool + all + 4;
    kernel(n, m, src + shifts[s], src);
    finish(pool, sizeof *pool * count);
  }
}

int main(void) {
  static const int sizes[][2] = {{0, 0}, {1, 1}, {2, 3}, {7, 13}, {37, 31}, {131, 269}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}

/* break, continue and return leave a nest that has already stored; nothing past the exit may be
 * written. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) int kernel(int n, int m, const int *key, double *a) {
#pragma streamclk kernel
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      int k = key[i * m + j];
      if (k % 5 == 1)
        continue;
      a[i * m + j] = a[i * m + j] * 1.5 + j;
      if (k < 0)
        return i * m + j;
      if (k == 0)
        break;
      a[i * m + j] -= i;
    }
  return -1;
}

static void run(int n, int m) {
  int *key = ints(n * m, 0, 300);
  double *a = doubles(n * m);
  for (int pass = 0; pass < 2; pass++) {
    int where = kernel(n, m, key, a);
    mix(&where, sizeof where);
    if (n > 0 && m > 0)
      key[n / 9 * m + m / 2] = -3;
  }
  finish(a, sizeof *a * n * m);
  free(key);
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

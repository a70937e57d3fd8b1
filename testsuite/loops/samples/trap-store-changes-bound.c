/* The inner bound is read through a pointer that may point into the array being stored. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int m, const int *limit, int *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < *limit; j++)
      a[i * m + j] = a[i * m + j] / 2 + (i + j) % 2;
}

static void run(int n, int m) {
  int *a = ints(n * m, 0, 9999);
  kernel(n, m, &m, a);
  if (n > 0 && m > 1) {
    const int cells[] = {0, n / 2 * m + m / 3, (n - 1) * m + m * 3 / 4};
    for (int c = 0; c < 3; c++) {
      a[cells[c]] = m;
      kernel(n, m, &a[cells[c]], a);
      mix(a, sizeof *a * n * m);
    }
  }
  finish(a, sizeof *a * n * m);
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

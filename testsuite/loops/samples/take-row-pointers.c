/* Matrix product through double ** tables whose rows are allocated one by one. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int m, int k, double **a, double **b, double **c) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int p = 0; p < k; p++)
        c[i][j] += a[i][p] * b[p][j];
}

static double **table(int rows, int cols) {
  double **t = room(sizeof *t * rows);
  for (int i = 0; i < rows; i++)
    t[i] = doubles(cols);
  return t;
}

static void drop(double **t, int rows, int cols) {
  for (int i = 0; i < rows; i++)
    finish(t[i], sizeof(double) * cols);
  free(t);
}

static void run(int n, int m, int k) {
  double **a = table(n, k), **b = table(k, m), **c = table(n, m);
  kernel(n, m, k, a, b, c);
  drop(a, n, k);
  drop(b, k, m);
  drop(c, n, m);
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

/* Back substitution on variable-length array parameters: a decreasing loop around a triangular one.
 */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int m, double u[][n + 1], double x[][m + 1]) {
#pragma streamclk kernel
  for (int c = 0; c < m; c++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = x[i][c];
      for (int j = n - 1; j > i; j--)
        rest -= u[i][j] * x[j][c];
      x[i][c] = rest / u[i][n];
    }
}

static void run(int n, int m) {
  double *u = doubles(n * (n + 1)), *x = doubles(n * (m + 1));
  for (int i = 0; i < n; i++)
    u[i * (n + 1) + n] += n + 2;
  kernel(n, m, (double(*)[n + 1]) u, (double(*)[m + 1]) x);
  finish(x, sizeof *x * n * (m + 1));
  free(u);
}

int main(void) {
  static const int sizes[][2] = {{0, 0},  {0, 5},   {5, 0},   {1, 1},    {2, 3},
                                 {7, 13}, {37, 31}, {64, 64}, {263, 67}, {67, 523}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}

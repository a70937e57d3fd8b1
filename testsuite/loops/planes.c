/* The sizes of a variable-length array's planes reach the plugin as unrelated parameters. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler {rebuilt: order t i j k; tiles t:[^\n]*vectors of} } } */
/* { dg-final { same-bits } } */
#include <stdio.h>

enum {
  SIZE = 41
};

__attribute__((noinline)) static void diffuse(int steps, int n, float u[2][n][n][n]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          u[(t + 1) % 2][i][j][k] =
              0.3F * (u[t % 2][i - 1][j][k] + u[t % 2][i][j + 1][k] + u[t % 2][i][j][k - 1]);
}

int main(void) {
  static float cells[2 * SIZE * SIZE * SIZE];
  static const int sizes[] = {1, 3, 8, SIZE};
  for (int s = 0; s < 4; s++) {
    for (int i = 0; i < 2 * SIZE * SIZE * SIZE; i++)
      cells[i] = (float)(i % 103) / 7;
    diffuse(3 * s, sizes[s], (void *)cells);
    double sum = 0;
    for (int i = 0; i < 2 * SIZE * SIZE * SIZE; i++)
      sum = sum * 0.99999 + cells[i];
    printf("%a\n", sum);
  }
  return 0;
}

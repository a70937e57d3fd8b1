/* Rows that are reached through fixed subscripts, and a variable that every iteration assigns. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler-times {streamclk: rebuilt[^\n]*vectors of} 3 } } */
/* { dg-final { scan-compiler "rebuilt: order i j" } } */
/* { dg-final { same-bits } } */
#include <stdio.h>

enum {
  SIZE = 90
};

static float cube[2][SIZE][SIZE];

__attribute__((noinline)) static void add_row(int n, int plane, int row, float ***a) {
#pragma streamclk kernel
  for (int k = 0; k < n * n; k++)
    a[plane][row][k] += a[plane - 1][row][k];
}

__attribute__((noinline)) static float last_of(int n, const float *from, float *to) {
  float last = -1;
#pragma streamclk kernel
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      last = to[i * n + j] = 2 * from[i * n + j];
  return last;
}

__attribute__((noinline)) static void halve_backwards(unsigned n, float *a) {
#pragma streamclk kernel
  for (unsigned i = n - 1; i < n; i--)
    a[i] /= 2;
}

int main(void) {
  static const int sizes[] = {0, 1, 37, SIZE};
  float *rows[2][1] = {{&cube[0][0][0]}, {&cube[1][0][0]}};
  float **planes[2] = {rows[0], rows[1]};
  for (int s = 0; s < 4; s++) {
    int n = sizes[s];
    for (int i = 0; i < SIZE * SIZE; i++)
      rows[0][0][i] = (float)(i % 101) / 7;
    float last = last_of(n, rows[0][0], rows[1][0]);
    add_row(n, 1, 0, planes);
    halve_backwards((unsigned)(n * n), rows[1][0]);
    double sum = 0;
    for (int i = 0; i < SIZE * SIZE; i++)
      sum = sum * 0.999 + rows[1][0][i];
    printf("%a %a\n", last, sum);
  }
  return 0;
}

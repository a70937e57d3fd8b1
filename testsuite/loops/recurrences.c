/* A recurrence along both loops runs in vectors along its diagonals. One along rows has a row in
   each lane, and its recent results in registers. */
/* { dg-do run } */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */

#include "testsuite/loops/aux/drive.h"

#define LARGER(x, y) ((x) > (y) ? (x) : (y))

NEST(common_subsequence, int) {
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      if ((a[i] & 3) == (b[j] & 3))
        c[i * m + j] = c[(i - 1) * m + j - 1] + 1;
      else
        c[i * m + j] = LARGER(c[(i - 1) * m + j], c[i * m + j - 1]);
}

NEST(best_alignment, int) {
  int best = 0;
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      int gapped = LARGER(c[(i - 1) * m + j], c[i * m + j - 1]) - 2;
      c[i * m + j] = LARGER(gapped, c[(i - 1) * m + j - 1] + (a[i] < b[j] ? 3 : -2));
      best = LARGER(best, c[i * m + j]);
    }
  a[0] = best;
}

/* It reads another plane of its own array, and a cell above and to the right. */
NEST(relax_plane, float) {
  float(*u)[n + 2][m + 2] = (void *)c;
#pragma streamclk kernel
  for (int p = 1; p < 3; p++)
    for (int i = 1; i <= n; i++)
      for (int j = 1; j <= m; j++)
        u[p][i][j] = u[p - 1][i][j] * a[j] + (u[p][i - 1][j + 1] + u[p][i][j - 1]) / 4 + b[i];
}

NEST(filter_rows, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = m - 3; j >= 0; j--)
      c[i * m + j] += a[j] * c[i * m + j + 1] - b[i] * c[i * m + j + 2];
}

/* The item that it reads may be one that it has only just stored. */
NEST(echo_rows, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++)
      c[i * m + j] = (c[i * m + j - 1] + c[i * m + j / 2]) * a[j] + b[i];
}

int main(void) {
  DRIVE_DOUBLES(echo_rows);
  DRIVE_INTS(common_subsequence);
  DRIVE_INTS(best_alignment);
  DRIVE_FLOATS(relax_plane);
  DRIVE_DOUBLES(filter_rows);
}

/* { dg-final { scan-compiler-times {rebuilt: order i\+j i j; vectors of} 2 } } */
/* { dg-final { scan-compiler-times {rebuilt: order p 2i\+j i j; vectors of} 1 } } */
/* { dg-final { scan-compiler-times {rebuilt: order i j; vectors of} 2 } } */
/* { dg-final { same-bits } } */

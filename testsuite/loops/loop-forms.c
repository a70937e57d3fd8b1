/* Every form of loop is rebuilt, and runs the new code. */
/* { dg-do run } */
/* { dg-plugin-args "force trace isa=none" } */

#include "testsuite/loops/aux/drive.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

NEST(while_and_do, float) {
  int i = 0;
#pragma streamclk kernel
  while (i < n) {
    int j = 0;
    do
      a[i * (m + 1) + j] += b[j];
    while (++j <= m);
    i++;
  }
  c[0] = (float)i;
}

NEST(down_and_strided, float) {
#pragma streamclk kernel
  for (int i = n - 1; i >= 0; i -= 2)
    for (size_t j = m; j-- > 0;)
      a[i * m + j] = b[i * m + j] - (float)j;
}

NEST(narrow_counters, int) {
#pragma streamclk kernel
  for (unsigned char i = 0; i < n; i++)
    for (short j = 1; j < m; j += 3)
      a[i * m + j] = b[i * m + j] + i - j;
}

int row, column, rows;
struct shape {
  int columns;
} shape, *shape_pointer = &shape;

NEST(global_counters_and_bounds, float) {
  rows = n;
  shape.columns = m;
  __asm__("" ::: "memory");
#pragma streamclk kernel
  for (row = 0; row < rows; row++)
    for (column = 0; column < shape_pointer->columns; column++)
      a[row * m + column] *= b[column];
  c[0] = (float)(row + column);
}

NEST(pointer_walk, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (double *end = a + m; a < end;)
      *a++ += *b++;
  *a = *b;
}

NEST(banded_and_divided, double) {
#pragma streamclk kernel
  for (int i = 0; i < (n + 1) / 2; i++)
    for (int j = MAX(i - 3, 0); j < MIN(i + 4, m); j++)
      c[i] += a[i * m + j] * b[j];
}

NEST(imperfect_with_continue, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    if (i % 3 == 1)
      continue;
    c[i] = 0;
    for (int j = 0; j <= i && j < m; j++) {
      if (a[i * m + j] < 0)
        continue;
      c[i] += a[i * m + j];
    }
    b[i] = c[i] / 2;
  }
}

NEST(test_in_the_middle, int) {
#pragma streamclk kernel
  for (int i = 0;; i++) {
    a[i] = b[i] + 1;
    if (i >= n)
      break;
    c[i] = a[i] * 2;
  }
}

NEST(single_trips, float) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int up = 0; up < 1; up++)
      for (int down = 0; down >= 0; down--)
        for (int j = 0; j < m; j++)
          a[i + up] += b[i + j - down];
}

int main(void) {
  DRIVE_FLOATS(while_and_do);
  DRIVE_FLOATS(down_and_strided);
  DRIVE_INTS(narrow_counters);
  DRIVE_FLOATS(global_counters_and_bounds);
  DRIVE_DOUBLES(pointer_walk);
  DRIVE_DOUBLES(banded_and_divided);
  DRIVE_DOUBLES(imperfect_with_continue);
  DRIVE_INTS(test_in_the_middle);
  DRIVE_FLOATS(single_trips);
}

/* { dg-final { scan-stderr-not "runs: 0 rebuilt" } } */
/* { dg-final { same-bits } } */

/* Two marked nests that can be rebuilt, one that cannot, and one with no mark. */

#include "testsuite/loops/aux/drive.h"

NEST(transpose, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}

NEST(column_sums, double) {
  double last = 0;
#pragma streamclk kernel
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      double item = a[i * m + j];
      last = c[j] += item;
    }
  b[0] = last;
}

NEST(printing, double) {
#pragma streamclk kernel
  for (int i = 0; i < n && i < 2; i++)
    printf("%a\n", a[i]);
}

NEST(unmarked, double) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i * m + j] *= b[i];
}

int main(void) {
  DRIVE_DOUBLES(transpose);
  DRIVE(transpose, double, fill_doubles, OVERLAPPING);
  DRIVE_DOUBLES(column_sums);
  DRIVE_DOUBLES(printing);
  DRIVE_DOUBLES(unmarked);
}

/* One marked loop for each way in which threads share work. */

#include "testsuite/loops/aux/drive.h"

NEST(one_row, float) {
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++)
    c[i] = a[i] * b[i] + 1;
}

NEST(product, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

NEST(product_without_heap, float) {
#pragma streamclk kernel heap(off)
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * n + k] * b[k * m + j];
}

NEST(through_time, double) {
  (void)c;
#pragma streamclk kernel tile(3, 8, 16)
  for (int t = 0; t < m / 2; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i * m + j] = (a[i * m + j - m] + a[i * m + j - 1] + a[i * m + j + m]) / 3;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i * m + j] = (b[i * m + j - m] + b[i * m + j + 1] + b[i * m + j + m]) / 3;
  }
}

NEST(sweep, double) {
  (void)c;
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < 4 * m; j++)
      a[i * 4 * m + j] = (a[(i - 1) * 4 * m + j] + a[i * 4 * m + j - 1]) / 3 + b[j];
}

NEST(best_score, int) {
  int best = -5;
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < 4 * m; j++) {
      int above = a[(i - 1) * 4 * m + j], before = a[i * 4 * m + j - 1];
      int score = (above > before ? above : before) / 2 + b[j] % 9;
      a[i * 4 * m + j] = score;
      best = score > best ? score : best;
    }
  c[0] = best;
}

/* Row k changes too, so the rows after it must see more than those before. */
NEST(all_paths, float) {
  (void)b, (void)c, (void)m;
#pragma streamclk kernel
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i * n + j] = (a[i * n + j] + a[i * n + k] - a[k * n + j] / 2) / 2;
}

NEST(stages, float) {
#pragma streamclk kernel
  {
    for (int i = 0; i < n; i++)
      for (int j = 1; j < m; j++)
        b[i * m + j] = a[i * m + j - 1] + a[i * m + j];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m; j++)
        c[i * m + j] = b[(i - 1) * m + j] * b[(i + 1) * m + j];
  }
}

NEST(down_columns, float) {
  (void)c;
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + j] = a[(i - 1) * m + j] / 2 + b[i * m + j];
}

NEST(count, int) {
  int positive = 3, last = 0;
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      positive += a[i * m + j] > 0;
      last = b[i * m + j];
    }
  c[0] = positive;
  c[1] = last;
}

NEST(kept_apart, float) {
#pragma streamclk kernel threads(off)
  for (int i = 0; i < n * m; i++)
    c[i] = a[i] - b[i];
}

int main(void) {
  DRIVE_FLOATS(one_row);
  DRIVE_DOUBLES(product);
  DRIVE_FLOATS(product_without_heap);
  DRIVE_DOUBLES(through_time);
  DRIVE_DOUBLES(sweep);
  DRIVE_INTS(best_score);
  DRIVE_FLOATS(all_paths);
  DRIVE_FLOATS(stages);
  DRIVE_FLOATS(down_columns);
  DRIVE_INTS(count);
  DRIVE_FLOATS(kept_apart);
}

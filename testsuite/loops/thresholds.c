/* Each nest runs twice at sizes where it gains, and once where the original is as fast. */
/* { dg-do run } */
/* { dg-plugin-args "trace" } */
/* { dg-options "-O3" } */
/* { dg-final { scan-stderr-times "runs: 2 rebuilt, 1 as written" 3 } } */
/* { dg-final { same-bits "-O3" } } */
#include "testsuite/lib/bits.h"

enum {
  SIZE = 300,
  ITEMS = SIZE * SIZE
};

__attribute__((noipa)) static void factorise_band(int n, int width, double *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    int first = i > width ? i - width : 0;
    for (int j = first; j < i; j++) {
      double rest = a[i * n + j];
      for (int k = first; k < j; k++)
        rest -= a[i * n + k] * a[j * n + k];
      a[i * n + j] = rest / n;
    }
  }
}

__attribute__((noipa)) static void multiply(int n, int m, int p, const double *a, double *c) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * a[k * m + j];
      c[i * m + j] = sum;
    }
}

__attribute__((noipa)) static void filter(int n, int taps, const short *x, const short *h,
                                          short *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    unsigned sum = 0;
    for (int k = 0; k < taps; k++)
      sum += (unsigned)(h[k] * x[i + k]);
    y[i] = (short)(sum >> 16);
  }
}

int main(void) {
  static double a[ITEMS], c[ITEMS];
  static short x[ITEMS], y[ITEMS];
  static const int widths[] = {3, 280, SIZE}, rows[] = {2, 33, SIZE}, taps[] = {64, 9, 17};
  fill_doubles(a, ITEMS, 1);
  fill_bytes(x, sizeof x, 2);
  for (int run = 0; run < 3; run++) {
    factorise_band(SIZE, widths[run], a);
    multiply(rows[run], 2, SIZE, a, c);
    filter(SIZE, taps[run], x, x + SIZE, y);
    print_hash("product", c, sizeof c);
    print_hash("filtered", y, sizeof y);
  }
  print_hash("band", a, sizeof a);
  return 0;
}

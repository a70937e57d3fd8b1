/* Clamped, periodic and halved subscripts, and tests of the counter. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

KERNEL by_remainder(int n, const float *a, float *b) {
  for (int j = 0; j < n; j++)
    b[j] = a[(j + n - 1) % n] - 2 * a[j] + a[(j + 1) % n];
}

KERNEL by_choice(int n, const double *a, double *b) {
  for (int j = 0; j < n; j++)
    b[j] = a[j > 0 ? j - 1 : n - 1] * a[j + 1 < n ? j + 1 : 0];
}

KERNEL clamped_window(int n, int radius, const float *a, float *b) {
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int k = -radius; k <= radius; k++) {
      int at = j + k < 0 ? 0 : j + k;
      sum += a[at > n - 1 ? n - 1 : at];
    }
    b[j] = sum;
  }
}

KERNEL margins(int n, const short *a, short *b) {
  for (int j = 0; j < n; j++)
    b[j] = (short)(j < 2 || j >= n - 2 ? 0 : a[j - 2] ^ a[j + 2]);
}

KERNEL enlarge(int n, const float *a, float *b) {
  for (int j = 0; j < n; j++)
    b[j] = j % 2 ? a[j / 2] + a[j / 2 + 1] : a[j / 2];
}

KERNEL count(int n, float *a, int *b, double *c) {
  for (int j = 0; j < n; j++) {
    a[j] += (float)j * 0.5F;
    b[j] = j * j - 3 * j;
    c[j] = n - j;
  }
}

static void run(int n) {
  by_remainder(n, fenced_floats(n), fenced_floats(n));
  by_choice(n, fenced_doubles(n), fenced_doubles(n));
  clamped_window(n, n % 5, fenced_floats(n), fenced_floats(n));
  margins(n, fenced_bytes(2 * (size_t)n), fenced_bytes(2 * (size_t)n));
  enlarge(n, fenced_floats(n / 2 + 1), fenced_floats(n));
  count(n, fenced_floats(n), fenced_ints(n), fenced_doubles(n));
}

/* { dg-final { scan-compiler-times "vectors of" 6 } } */
/* { dg-final { same-bits  } } */

/* Guarded loads, stores and divisions happen only in the lanes that take them. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

KERNEL keep_positive(int n, const float *a, float *b) {
  for (int j = 0; j < n; j++)
    if (a[j] > 0)
      b[j] = a[j] * 3;
}

KERNEL keep_bright(int n, const unsigned char *a, unsigned char *b) {
  for (int j = 0; j < n; j++)
    if (a[j] > 200)
      b[j] = a[j] - 7;
}

/* `a` has only `m` items. */
KERNEL pad(int n, int m, const double *a, double *b) {
  for (int j = 0; j < n; j++)
    b[j] = j < m ? a[j] + 1 : b[j] * 2;
}

/* `a` has only the items up to the last that is wanted. */
KERNEL pick_bytes(int n, const unsigned char *wanted, const unsigned char *a, unsigned char *b) {
  for (int j = 0; j < n; j++)
    b[j] = wanted[j] & 1 ? a[j] : 9;
}

KERNEL divide(int n, const int *a, const int *d, int *b) {
  for (int j = 0; j < n; j++)
    b[j] = d[j] / 16 != 0 ? a[j] * 99991 / (d[j] / 16) + a[j] % (d[j] / 16) : a[j] / 7;
}

KERNEL cases(int n, const float *a, float *b, double *c) {
  for (int j = 0; j < n; j++) {
    float x = a[j];
    if (x > 0.97F) {
      b[j] = 1 / (1 + x / (2 + x / (3 + x / (4 + x / 5))));
      c[j] = x;
    } else if (x < 0) {
      b[j] = -x;
    } else {
      b[j] = x * x;
    }
  }
}

/* `scale` is null unless it is used. */
KERNEL scale_if(int n, int wanted, const float *scale, float *b) {
  for (int j = 0; j < n; j++)
    b[j] = wanted ? b[j] * scale[j] : b[j] + 1;
}

static void run(int n) {
  static const float constant[8] = {1};
  keep_positive(n, fenced_floats(n), fenced_floats(n));
  keep_positive(8, (const float[8]){-1}, (float *)constant);
  keep_bright(n, fenced_bytes(n), fenced_bytes(n));
  pad(n, n / 2, fenced_doubles(n / 2), fenced_doubles(n));
  unsigned char *wanted = fenced_bytes(n);
  for (int j = n / 2; j < n; j++)
    wanted[j] = 0;
  pick_bytes(n, wanted, fenced_bytes(n / 2), fenced_bytes(n));
  divide(n, fenced_ints(n), fenced_ints(n), fenced_ints(n));
  cases(n, fenced_floats(n), fenced_floats(n), fenced_doubles(n));
  scale_if(n, 0, NULL, fenced_floats(n));
  scale_if(n, 1, fenced_floats(n), fenced_floats(n));
}

/* { dg-final { scan-compiler-times "vectors of" 7 } } */
/* { dg-final { same-bits  } } */

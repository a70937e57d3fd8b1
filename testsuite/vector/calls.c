/* Functions of <math.h> keep their results and errno, NaNs and signed zeros included. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

#include <errno.h>
#include <math.h>

KERNEL roots(int n, float offset, const float *a, float *b) {
  for (int j = 0; j < n; j++)
    b[j] = fabsf(sqrtf(a[j] + offset));
}

KERNEL round_off(int n, const double *a, double *b) {
  for (int j = 0; j < n; j++)
    b[j] = floor(a[j] * 9) + ceil(a[j] * 5) * trunc(a[j] * 3) + copysign(rint(a[j] * 7), b[j]);
}

KERNEL extremes(int n, const float *a, float *b, float *c) {
  for (int j = 0; j < n; j++) {
    c[j] = a[j] < b[j] ? a[j] : b[j];
    b[j] = fmaxf(a[j], fminf(b[j], 0.5F));
  }
}

KERNEL decay(int n, const double *a, double *b) {
  for (int j = 0; j < n; j++) {
    double r = sqrt(a[j] * a[j] + b[j] * b[j]);
    b[j] = r < 0.5 ? exp(-r) / r : fma(r, r, b[j]);
  }
}

static void run(int n) {
  int *codes = fenced_ints(2);
  for (int fails = 0; fails < 2; fails++) {
    float *a = fenced_floats(n);
    float *b = fenced_floats(n);
    if (fails && n > 0)
      a[n * 2 / 3] = -2;
    errno = 0;
    roots(n, 1, a, b);
    codes[fails] = errno;
  }
  round_off(n, fenced_doubles(n), fenced_doubles(n));
  float *a = fenced_floats(n);
  float *b = fenced_floats(n);
  for (int j = 0; j + 2 < n; j += 7) {
    a[j] = NAN;
    b[j + 1] = NAN;
    a[j + 2] = -0.0F;
  }
  extremes(n, a, b, fenced_floats(n));
  decay(n, fenced_doubles(n), fenced_doubles(n));
}

/* { dg-final { scan-compiler-times "vectors of" 4 } } */
/* { dg-final { same-bits  } } */

/* A comparison chooses among lanes that are narrower or wider than its own. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

KERNEL flag_floats(int n, const float *a, unsigned char *yes, unsigned char *no) {
  for (int j = 0; j < n; j++) {
    unsigned char flag = 1, other = 0;
    if (a[j] > 0) {
      flag = 0;
      other = 7;
    }
    yes[j] = other;
    no[j] = flag;
  }
}

KERNEL flag_doubles(int n, const double *a, short *no) {
  for (int j = 0; j < n; j++)
    no[j] = a[j] < 0.25 ? 0 : 1;
}

KERNEL choose_by_bytes(int n, const unsigned char *key, const float *a, double *b) {
  for (int j = 0; j < n; j++)
    b[j] = key[j] > 99 ? a[j] : !(key[j] < 9);
}

static void run(int n) {
  flag_floats(n, fenced_floats(n), fenced_bytes(n), fenced_bytes(n));
  flag_doubles(n, fenced_doubles(n), fenced_bytes(2 * (size_t)n));
  choose_by_bytes(n, fenced_bytes(n), fenced_floats(n), fenced_doubles(n));
}

/* { dg-final { scan-compiler-times "vectors of" 3 } } */
/* { dg-final { same-bits } } */

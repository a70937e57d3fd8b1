/* Under AVX-512, neighbours along a row are shuffled out of vectors that they share. */
/* { dg-require x86_64 } */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

KERNEL both_sides(int n, const double *a, double *b) {
  for (int j = 1; j < n - 1; j++)
    b[j] = a[j - 1] + a[j + 1];
}

KERNEL one_side(int n, const float *a, float *b) {
  for (int j = 0; j < n - 3; j++)
    b[j] = a[j + 3] - a[j + 1] + a[j];
}

/* The last is too far off to share a vector. */
KERNEL long_reach(int n, const int *a, int *b) {
  for (int j = 9; j < n - 60; j++)
    b[j] = a[j - 9] ^ a[j] ^ a[j + 15] ^ a[j + 30] ^ a[j + 60];
}

/* The second statement must see what the first has stored. */
KERNEL in_place(int n, double *a, double *b) {
  for (int j = 3; j < n - 2; j++) {
    a[j] = a[j + 1] + a[j + 2];
    b[j] = a[j - 3] - a[j - 2];
  }
}

KERNEL mixed_widths(int n, const float *a, double *b) {
  for (int j = 1; j < n - 1; j++)
    b[j] += (double)(a[j - 1] - a[j + 1]);
}

static void run(int n) {
  both_sides(n, fenced_doubles(n), fenced_doubles(n));
  one_side(n, fenced_floats(n), fenced_floats(n));
  long_reach(n, fenced_ints(n), fenced_ints(n));
  in_place(n, fenced_doubles(n), fenced_doubles(n));
  mixed_widths(n, fenced_floats(n), fenced_doubles(n));
}

/* { dg-final { scan-compiler-times "vectors of" 5 } } */
/* { dg-final { scan-assembler "(vperm\[ti\]2pd|valignq)\[^\n\]*zmm" } } */
/* { dg-final { same-bits } } */

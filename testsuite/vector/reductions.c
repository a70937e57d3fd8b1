/* Reductions in vectors. The floats are small whole numbers, so that any grouping is exact. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

__attribute__((noipa)) static void statistics(int n, const int *a, long long *out) {
  long long total = 17;
  int above = 3;
  int least = 50;
  unsigned bits = 1;
#pragma streamclk kernel reduction(+ : total, above) reduction(min : least) reduction(^ : bits)
  for (int j = 0; j < n; j++) {
    total += (long long)a[j] * j;
    if (a[j] > 10)
      above++;
    least = a[j] < least ? a[j] : least;
    bits ^= (unsigned)a[j];
  }
  out[0] = total;
  out[1] = above;
  out[2] = least;
  out[3] = bits;
}

__attribute__((noipa)) static float dot(int n, const int *a, const int *b) {
  float sum = 0.5F;
#pragma streamclk kernel reduction(+ : sum)
  for (int j = 0; j < n; j++)
    sum += (float)a[j] * (float)b[j];
  return sum;
}

__attribute__((noipa)) static double variation(int n, const int *a) {
  double sum = 0;
#pragma streamclk kernel reduction(+ : sum)
  for (int j = 0; j < n; j++)
    sum += (double)a[(j + n - 1) % n] * a[j];
  return sum;
}

static void run(int n) {
  double *sums = fenced_doubles(2);
  statistics(n, fenced_ints(n), fenced_bytes(4 * sizeof(long long)));
  sums[0] = dot(n, fenced_ints(n), fenced_ints(n));
  sums[1] = variation(n, fenced_ints(n));
}

/* { dg-final { scan-compiler-times "vectors of" 3 } } */
/* { dg-final { same-bits } } */

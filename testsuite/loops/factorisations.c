/* Tiles on a diagonal are halved, so that most of them still run as register blocks. */
/* { dg-do run } */
/* { dg-plugin-args "force report" } */
/* { dg-final { scan-compiler-times "irregular ones halved in k" 3 } } */
/* { dg-final { scan-compiler "for i, in vectors\n *for k" } } */
/* { dg-final { same-bits } } */
#include "testsuite/lib/bits.h"

#include <math.h>

enum {
  SIZE = 301
};

__attribute__((noipa)) static void eliminate(int n, double *a) {
#pragma streamclk kernel
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i * n + k] /= a[k * n + k];
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j];
    }
}

__attribute__((noipa)) static void take_root(int n, double *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double rest = a[i * n + j];
      for (int k = 0; k < j; k++)
        rest -= a[i * n + k] * a[j * n + k];
      a[i * n + j] = i == j ? sqrt(rest) : rest / a[j * n + j];
    }
}

__attribute__((noipa)) static void take_root_eagerly(int n, double *a) {
#pragma streamclk kernel
  for (int k = 0; k < n; k++) {
    a[k * n + k] = sqrt(a[k * n + k]);
    for (int i = k + 1; i < n; i++)
      a[i * n + k] /= a[k * n + k];
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j <= i; j++)
        a[i * n + j] -= a[i * n + k] * a[j * n + k];
  }
}

/* The rows that it swaps depend on the data, but there is no other array for them to overlap. */
__attribute__((noipa)) static void eliminate_with_pivots(int n, double *a) {
#pragma streamclk kernel require
  for (int k = 0; k < n; k++) {
    int pivot = k;
    for (int i = k + 1; i < n; i++)
      if (fabs(a[i * n + k]) < fabs(a[pivot * n + k]))
        pivot = i;
    for (int j = 0; j < n; j++) {
      double spare = a[k * n + j];
      a[k * n + j] = a[pivot * n + j];
      a[pivot * n + j] = spare;
    }
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        a[i * n + j] -= a[i * n + k] * a[k * n + j] / (4.0 * n * n);
  }
}

static void check(int n, void (*factorise)(int, double *)) {
  static double a[SIZE * SIZE];
  fill_doubles(a, (size_t)SIZE * SIZE, (uint64_t)n);
  for (int i = 0; i < n; i++)
    a[i * n + i] += n + 1;
  factorise(n, a);
  print_hash("factors", a, sizeof a);
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 7, 9, 33, 97, 130, SIZE};
  for (int s = 0; s < 9; s++) {
    check(sizes[s], eliminate);
    check(sizes[s], eliminate_with_pivots);
    check(sizes[s], take_root);
    check(sizes[s], take_root_eagerly);
  }
  return 0;
}

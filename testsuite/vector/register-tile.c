/* A product's tile stays in registers at every size, with its remainders. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

KERNEL product(int n, int m, int depth, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < depth; k++)
        c[i * m + j] += a[i * depth + k] * b[k * m + j];
}

static void run(int n) {
  size_t rows = (size_t)n % 19 + 1;
  size_t depth = (size_t)n % 7 + 3;
  product((int)rows, n, (int)depth, fenced_doubles(rows * depth), fenced_doubles(depth * (size_t)n),
          fenced_doubles(rows * (size_t)n));
}

/* { dg-final { scan-compiler-times "vectors of" 1 } } */
/* { dg-final { same-bits "-O2" "-O1 -g -fsanitize=address,undefined -ftrapv" } } */

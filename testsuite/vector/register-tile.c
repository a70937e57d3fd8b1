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

static void run(int m) {
  size_t n = (size_t)m % 19 + 1;
  size_t depth = (size_t)m % 7 + 3;
  product((int)n, m, (int)depth, fenced_doubles(n * depth), fenced_doubles(depth * (size_t)m),
          fenced_doubles(n * (size_t)m));
}

/* { dg-final { scan-compiler-times "vectors of" 1 } } */
/* { dg-final { same-bits "-O2" "-O1 -g -fsanitize=address,undefined -ftrapv" } } */

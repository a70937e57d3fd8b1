/* A copy for a wider unit fuses no multiply-add that the command's own target could not, and it is
   chosen rightly even in the first constructor. */
/* { dg-require x86_64 } */
/* { dg-plugin-args "force" } */
/* { dg-options "-ffp-contract=fast" } */
#include "testsuite/vector/aux/fenced.h"

KERNEL scale_and_add(int n, const float *a, float *b) {
  for (int j = 0; j < n; j++)
    b[j] = a[j] * a[j] + b[j];
}

static void run(int n) {
  scale_and_add(n, fenced_floats(n), fenced_floats(n));
}

__attribute__((constructor(101))) static void run_early(void) {
  run(100);
}

/* { dg-final { scan-assembler "vmulps\[^\n\]*zmm" } } */
/* { dg-final { scan-assembler "vmulps\[^\n\]*ymm" } } */
/* { dg-final { scan-assembler-not "vfmadd" } } */
/* { dg-final { same-bits "-O2 -ffp-contract=fast" } } */

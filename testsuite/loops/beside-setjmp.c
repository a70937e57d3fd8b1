/* Loops are rebuilt in a function that handles errors by 'setjmp', before and after it. */
/* { dg-do run } */
/* { dg-variants "-O1" "-O2 -g" } */
/* { dg-plugin-args "force trace" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler-times "streamclk: rebuilt" 3 } } */
/* { dg-final { scan-stderr "runs: 8 rebuilt, 0 as written" } } */
/* { dg-final { same-bits } } */
#include "testsuite/lib/bits.h"

#include <setjmp.h>

enum {
  MOST = 3001
};

static jmp_buf handler;

__attribute__((noipa)) static void check(int fails) {
  if (fails)
    longjmp(handler, 1);
}

__attribute__((noipa)) static int work(int n, const float *x, float *y, int fails) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    y[i] = x[i] * x[i] + 1;
  if (setjmp(handler)) {
#pragma streamclk kernel
    for (int i = 0; i < n; i++)
      y[i] -= x[i];
    return -1;
  }
  int positive = 0;
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    y[i] += 3 * x[i];
    positive += y[i] > 0;
  }
  check(fails);
  return positive;
}

int main(void) {
  static float x[MOST], y[MOST];
  static const int sizes[] = {0, 1, 37, MOST};
  fill_floats(x, MOST, 1);
  for (int run = 0; run < 8; run++) {
    printf("%d\n", work(sizes[run / 2], x, y, run % 2));
    print_hash("y", y, sizeof y);
  }
  return 0;
}

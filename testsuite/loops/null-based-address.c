/* GCC may form the address of b[2 * i] from a null base, and then take the rebuilt function for one
   that never gets to its stores. */
/* { dg-do run } */
/* { dg-plugin-args "force trace" } */

#include "testsuite/lib/bits.h"

static double b[64][64];
int i;

__attribute__((noipa)) static void spread(int m, int n, double alpha) {
#pragma streamclk kernel
  for (i = 0; i < (m + 1) / 2; i++) {
    double value = b[i + 2][n] * alpha + b[2 * i][0] * alpha;
    for (int j = 0; j < 4; j++)
      b[i][j] = value;
  }
}

int main(void) {
  fill_doubles(&b[0][0], sizeof b / sizeof b[0][0], 1);
  spread(30, 7, 0.3);
  print_hash("b", b, sizeof b);
}

/* { dg-final { scan-stderr "runs: 1 rebuilt" } } */
/* { dg-final { same-bits } } */

/* A small negative number that goes through an integer comes back as +0, and not as trunc's -0. */
/* { dg-do run } */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler-times {streamclk: rebuilt[^\n]*vectors of} 2 } } */
/* { dg-final { same-bits } } */
#include "testsuite/lib/bits.h"

#include <math.h>

enum {
  SIZE = 101
};

__attribute__((noipa)) static void cut_floats(int n, const float *x, float *y, float *z) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    y[i] = (float)(int)x[i];
    z[i] = floorf(x[i] * 5);
  }
}

__attribute__((noipa)) static void cut_doubles(int n, const double *x, double *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    y[i] = (int)x[i > 0 ? i - 1 : 1];
}

int main(void) {
  static const int sizes[] = {0, 1, 3, SIZE};
  static float floats[3][SIZE];
  static double doubles[2][SIZE];
  fill_floats(floats[0], SIZE, 1);
  fill_doubles(doubles[0], SIZE, 2);
  doubles[0][1] = -0.25;
  for (int s = 0; s < 4; s++) {
    cut_floats(sizes[s], floats[0], floats[1], floats[2]);
    cut_doubles(sizes[s], doubles[0], doubles[1]);
    print_hash("floats", floats, sizeof floats);
    print_hash("doubles", doubles, sizeof doubles);
  }
  return 0;
}

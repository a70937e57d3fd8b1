/* Truth values that are compared with each other keep their meaning in vectors. */
/* { dg-do run } */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler-times "streamclk: rebuilt.*?vectors of" 2 } } */
/* { dg-final { same-bits } } */
#include "testsuite/lib/bits.h"

enum {
  SIZE = 203
};

__attribute__((noinline)) static void compare(int n, const float *a, const float *b, int *out) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    _Bool p = a[i] > 0;
    _Bool q = b[i] > 0;
    out[i] = (p == q) + 2 * (p != q) + 4 * (p < q) + 8 * (p >= q) + 16 * (p == 1);
  }
}

__attribute__((noinline)) static void choose(int n, const float *a, const float *b, int *out) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    switch (0 + (a[i] >= b[i])) {
    case 0:
      out[i] += 3;
      /* fall through */
    case 1:
      out[i] *= 5;
      break;
    default:
      out[i] = -1;
    }
}

int main(void) {
  static const int sizes[] = {0, 1, 7, 64, SIZE};
  static float a[SIZE], b[SIZE];
  static int out[SIZE];
  fill_floats(a, SIZE, 1);
  fill_floats(b, SIZE, 2);
  for (int s = 0; s < 5; s++) {
    compare(sizes[s], a, b, out);
    print_hash("compared", out, sizeof out);
    choose(sizes[s], a, b, out);
    print_hash("chosen", out, sizeof out);
  }
  return 0;
}

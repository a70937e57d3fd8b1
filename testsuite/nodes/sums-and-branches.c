/* What a sum means inside its loop, and kernels that are called in one branch. */
/* { dg-do run } */
/* { dg-options "-Wno-error" } */
/* { dg-variants "-O0" "-O2" } */

#include "aux/expect.h"

sclk_node void partial(sclk_stream int x, sclk_out int before[3], sclk_out int after[3],
                       sclk_out int total) {
  int sum = 0;
  total = sum;
  for (int i = 0; i < 3; i++) {
    before[i] = sum;
    sum += x;
    after[i] = 10 * sum;
  }
}

sclk_node void cascade(sclk_stream int x, sclk_out int y) {
  int sum = x;
  for (int i = 0; i < 2; i++) {
    int so_far = sum;
    sum += sclk_fby(0, so_far);
  }
  y = sum;
}

// clang-format off
sclk_node void recursive(sclk_stream int x, sclk_out int y) {
  int sum = x;
  for (int i = 1; i < 3; i++)
    sum += sclk_delay(sum, i, 0); /* { dg-warning "'sum' means the finished sum" } */
  y = sum;
}
// clang-format on

static const int delays[2] = {1, 3};

sclk_node void unrolled(sclk_stream int x, sclk_out int y) {
  int taps[2], sum = 0;
  for (int i = 0; i < 2; i++) {
    taps[i] = i == 0 ? x : sclk_delay(taps[i - 1], delays[i], 0);
    if (taps[i] > 0)
      sum += i + 1;
  }
  y = sum;
}

sclk_kernel void divide(int whole, sclk_stream int x, sclk_out int y) {
  y = whole / x;
}

sclk_kernel void swap(sclk_stream int w[2], sclk_out int swapped[2]) {
  swapped[0] = w[1];
  swapped[1] = w[0];
}

sclk_node void guarded(sclk_stream int x, sclk_out int y) {
  int pair[2] = {0, x};
  if (x > 2) {
    int quotient, swapped[2];
    divide(60, x, quotient);
    swap(pair, swapped);
    y = quotient + swapped[0];
  } else if (x != 0) {
    divide(60, 2 / x, y);
  } else {
    y = sclk_fby(-1, y);
  }
}

int main(void) {
  int x[5] = {1, 0, 0, 0, 0}, y[5], before[1][3], after[1][3];
  partial(x, before, after, y);
  EXPECT_TOKENS(before[0], 0, 1, 2);
  EXPECT_TOKENS(after[0], 10, 20, 30);
  EXPECT(y[0] == 3);
  cascade(x, y);
  EXPECT_TOKENS(y, 1, 2, 1, 0, 0);
  recursive(x, y);
  EXPECT_TOKENS(y, 1, 1, 2, 3, 5);
  unrolled(x, y);
  EXPECT_TOKENS(y, 1, 0, 0, 2, 0);
  int mixed[5] = {0, 4, 0, 1, 2};
  guarded(mixed, y);
  EXPECT_TOKENS(y, -1, 19, 19, 30, 60);
  return failures;
}

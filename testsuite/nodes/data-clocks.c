/* Clocks that depend on data. */
/* { dg-do run } */
/* { dg-plugin-args "report" } */
/* { dg-variants "-O0" "-O2" } */

#include "aux/expect.h"

sclk_node void accumulate(sclk_stream int x, sclk_out int sum) {
  sum = x + sclk_fby(0, sum);
}

sclk_node void stutter(sclk_stream int k, sclk_out int o) {
  o = sclk_merge("(10)", k, sclk_buffer(k));
}

// clang-format off
sclk_node void split(sclk_stream int x, sclk_out int y, sclk_out int even) { /* { dg-note {y on \(1\), even on not 'odd'} } */
  _Bool odd = x % 2;
  int sum;
  accumulate(sclk_when(x, odd), sum);
  even = sclk_when(x, !odd);
  y = sclk_merge(odd, sum, -even);
}
// clang-format on

sclk_node void hold(sclk_stream _Bool take, sclk_stream int x, sclk_out int y) {
  y = sclk_merge(take, sclk_when(x, take), sclk_when(sclk_fby(0, y), !take));
}

sclk_node void large(int limit, sclk_stream int x, sclk_out int twice, sclk_out int clipped) {
  stutter(sclk_when(x, x > limit), twice);
  clipped = sclk_merge(x > limit, limit, sclk_when(x, !(x > limit)));
}

sclk_node void gate(_Bool open, sclk_stream int x, sclk_out int y) {
  y = sclk_merge(open, 10 * sclk_when(x, open), 0);
}

int main(void) {
  int x[6] = {1, 2, 3, 4, 6, 7};
  sclk_stream int a[], b[];
  split(x, a, b);
  EXPECT_STREAM(int, a, 1, -2, 4, -4, -6, 11);
  EXPECT_STREAM(int, b, 2, 4, 6);

  _Bool take[6] = {0, 1, 0, 0, 1, 0};
  hold(take, x, a);
  EXPECT_STREAM(int, a, 0, 2, 2, 2, 6, 6);

  large(4, x, a, b);
  EXPECT_STREAM(int, a, 6, 6, 7, 7);
  EXPECT_STREAM(int, b, 1, 2, 3, 4, 4, 4);

  int gated[6];
  gate(1, x, gated);
  EXPECT_TOKENS(gated, 10, 20, 30, 40, 60, 70);
  return failures;
}

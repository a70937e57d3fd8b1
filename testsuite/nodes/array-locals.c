/* A stream operator initialises a local array. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2 -g" } */

#include "aux/expect.h"

#define PAIRS(x) sclk_window(x, 2, 2)

static inline int last(const int *three) {
  return three[2];
}

sclk_node void windows(sclk_stream int x, sclk_out int sum, sclk_out int braced) {
  int w[3] = sclk_window(x, 3, 1), before[3] = sclk_fby(0, w);
  int items[3] = {last(sclk_window(x, 3, 1)), w[0], sizeof w / sizeof w[0]};
  sum = w[0] + 10 * before[2];
  braced = 100 * items[0] + 10 * items[1] + items[2];
}

sclk_node void squares(sclk_stream int x, sclk_out int y) {
  const int pair[] = sclk_window(x, 2, 2);
  int square[2][2] = sclk_window(pair, 2, 2);
  int row[2] = sclk_ungroup(square);
  y = row[1] - row[0];
}

sclk_node void through_a_macro(sclk_stream int x, sclk_out int y) {
  int pair[2] = PAIRS(x);
  int first[2] = {sclk_buffer(pair[0]), 0}, second[2] = {(pair[1]), 0};
  y = first[0] * second[0];
}

int main(void) {
  int x[5] = {1, 2, 4, 8, 9};
  sclk_stream int a[], b[];
  windows(x, a, b);
  EXPECT_STREAM(int, a, 1, 42, 84);
  EXPECT_STREAM(int, b, 413, 823, 943);
  squares(x, a);
  EXPECT_STREAM(int, a, 1, 4);
  through_a_macro(x, a);
  EXPECT_STREAM(int, a, 2, 32);
  return failures;
}

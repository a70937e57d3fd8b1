/* Calls on whole streams: shapes, views, overlap, surplus and faults. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2 -fsanitize=address,undefined -fno-sanitize-recover" } */

#include "aux/expect.h"

sclk_node void later(sclk_stream int x, sclk_out int y);

static void call_before_the_definition(void) {
  int x[2] = {1, 2}, y[3];
  later(x, y);
  EXPECT_TOKENS(y, 0, 1, 2);
}

sclk_node void later(sclk_stream int x, sclk_out int y) {
  y = sclk_fby(0, x);
}

sclk_node void lookup(const int *table, sclk_stream int x, sclk_out int y) {
  y = table[x];
}

sclk_node void positive(sclk_stream int x, sclk_out int y) {
  y = sclk_when(x, x > 0);
}

sclk_node void padded(sclk_stream int x, sclk_out int y, sclk_out int copy) {
  y = sclk_merge("11(0)", x, -1);
  copy = x;
}

/* The frame needs the loop's first tokens before the frame itself has been made. */
sclk_node void echo(sclk_stream int x, sclk_out int y) {
  y = x + sclk_buffer(sclk_delay(sclk_ungroup(sclk_window(y, 2, 2)), 2, 0));
}

static int large[5000], order[5000];

int main(void) {
  call_before_the_definition();
  int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, y[8] = {0};
  later(sclk_strided(&grid[0][0], 3, 1, 2, 3), sclk_slice(y, 1, 8, 2));
  EXPECT_TOKENS(y, 0, 0, 0, 1, 0, 4, 0, 2);
  later(grid, grid);
  EXPECT_ITEMS(int, grid, 0, 1, 2, 3, 4, 5);

  for (int i = 0; i < 5000; i++)
    order[i] = 4999 - (large[i] = i);
  lookup(large, order, large);
  EXPECT(memcmp(large, order, sizeof large) == 0);

  EXPECT_FAULT(SCLK_ERROR_SHAPE,
               "argument 2 of 'later' holds 8 tokens, but the inputs determine only 7",
               later(grid, y));
  EXPECT_TOKENS(y, 0, 0, 0, 1, 0, 4, 0, 2);
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "determine only 5", positive(grid, sclk_slice(y, 0, 6, 1)));
  EXPECT_FAULT(SCLK_ERROR_RANGE, "", later(sclk_slice(y, 0, hidden(9), 1), grid));

  sclk_stream int t[];
  padded(large, sclk_slice(y, 0, 4, 1), t);
  EXPECT_TOKENS(y, 4999, 4998, -1, -1);
  EXPECT(sclk_count(t) == 5000);
  echo(grid, t);
  EXPECT_STREAM(int, t, 0, 1, 2, 4, 6, 9);

  static sclk_state(later) never_reset;
  sclk_port(int) in = {large, 1}, out = {y, 1};
  EXPECT_FAULT(SCLK_ERROR_STATE, "sclk_reset", sclk_run(later, &never_reset, &in, &out));
  return failures;
}

/* Buffers next to streams that stop, and streams that must run ahead of a pin. */
/* { dg-do run } */
/* { dg-plugin-args "report" } */
/* { dg-variants "-O0" "-O2" } */

#include "aux/expect.h"

// clang-format off
sclk_node void nat(sclk_out int o) {
  o = sclk_fby(0, o + 1);
}

sclk_node void packet(sclk_stream int header, sclk_stream int body, sclk_out int y) { /* { dg-note {header on 111\(0\)} } */
  y = sclk_merge("111(0)", sclk_buffer(header), sclk_buffer(body));
}

sclk_node void first_two(sclk_stream int x, sclk_out int y) { /* { dg-note {x on \(1\), y on 011\(0\)} } */
  y = sclk_buffer(2 * sclk_buffer(sclk_when(x, "011(0)")));
}

sclk_node void moved_back(sclk_stream int x, sclk_out int y) {
  int first = -sclk_buffer(sclk_when(x, "11(0)"));
  y = sclk_merge("00011(0)", sclk_buffer(first), sclk_buffer(sclk_when(x, "00(1)")));
}

sclk_node void counted_in(sclk_stream int x, sclk_out int y) {
  int n;
  nat(n);
  y = sclk_merge("111(0)", sclk_buffer(n), x);
}

sclk_node void skips(sclk_stream int x, sclk_out int y sclk_clock("00(1)")) {
  y = sclk_buffer(sclk_when(x, "0^150(1)"));
}

#pragma streamclk burst 1
sclk_node void gathers(sclk_stream int x, sclk_out int y sclk_clock("(0^9 3 0^20)")) {
  y = sclk_buffer(x);
}
// clang-format on

static int ramp[5000];

int main(void) {
  for (int i = 0; i < 5000; i++)
    ramp[i] = i + 1;
  sclk_stream int y[];
  packet(ramp, sclk_view(ramp + 6, 2), y);
  EXPECT_STREAM(int, y, 1, 2, 3, 7, 8);
  first_two(ramp, y);
  EXPECT_STREAM(int, y, 4, 6);
  moved_back(sclk_view(ramp, 7), y);
  EXPECT_STREAM(int, y, 3, 4, 5, -1, -2, 6, 7);
  counted_in(sclk_view(ramp, 2), y);
  EXPECT_STREAM(int, y, 0, 1, 2, 1, 2);
  skips(sclk_view(ramp, 152), y);
  EXPECT_STREAM(int, y, 151, 152);
  gathers(ramp, y);
  EXPECT(sclk_count(y) == 5000);
  return failures;
}

/* The three classic nodes, their clocks, and nodes that call them. */
/* { dg-do run } */
/* { dg-plugin-args "report" } */
/* { dg-variants "-O0" "-O2" "-O3 -g -fopenmp" } */

#include "aux/expect.h"

// clang-format off
sclk_node void weave(sclk_stream int x, sclk_stream int y, sclk_out int z) { /* { dg-note {x on \(10\), y on \(01\), z on \(1\)} } */
  z = sclk_merge("(10)", x, y);
}

sclk_node void stutter(sclk_stream int k, sclk_out int o) { /* { dg-note {k on \(10\), o on \(1\)} } */
  weave(k, sclk_buffer(k), o); /* { dg-note {12: .*buffer size 1, from \(10\) to \(01\), loose} } */
}

sclk_node void twice(sclk_stream int k, sclk_out int o) { /* { dg-note {k on \(1\), o on \(2\)} } */
  weave(k, k, o);
}

sclk_node void nat(sclk_out int o) { /* { dg-note {latency 0 instants, state \d+ bytes} } */
  int b;
  o = sclk_merge("1(0)", 0, 1 + b);
  b = sclk_buffer(o); /* { dg-note {buffer size 1, from \(1\) to 0\(1\), loose} } */
}

sclk_node void fast_nat(sclk_out int o sclk_clock("(2)")) {
  nat(o); /* { dg-note {buffer size 1, from \(2\) to 1\(2\), inside this call} } */
}
// clang-format on

sclk_node void two_counters(sclk_out int o) {
  int a, b;
  nat(a);
  nat(b);
  weave(a, -b, o);
}

static void check_long_streams(size_t n) {
  int *k = malloc((n + 1) * sizeof *k), *o = malloc((2 * n + 1) * sizeof *o);
  nat(sclk_view(k, n));
  o[2 * n] = -1;
  stutter(sclk_view(k, n), sclk_view(o, 2 * n));
  for (size_t i = 0; i < 2 * n; i++)
    EXPECT(o[i] == (int)(i / 2));
  EXPECT(o[2 * n] == -1);
  free(k);
  free(o);
}

int main(void) {
  int x[3] = {1, 2, 3}, y[3] = {7, 8, 9}, z[6];
  weave(x, y, z);
  EXPECT_TOKENS(z, 1, 7, 2, 8, 3, 9);
  stutter(x, z);
  EXPECT_TOKENS(z, 1, 1, 2, 2, 3, 3);
  twice(y, z);
  EXPECT_TOKENS(z, 7, 7, 8, 8, 9, 9);
  nat(z);
  EXPECT_TOKENS(z, 0, 1, 2, 3, 4, 5);
  two_counters(z);
  EXPECT_TOKENS(z, 0, 0, 1, -1, 2, -2);
  fast_nat(z);
  EXPECT_TOKENS(z, 0, 1, 2, 3, 4, 5);

  sclk_stream int t[];
  weave(x, sclk_slice(y, 0, 1, 1), t);
  EXPECT_STREAM(int, t, 1, 7, 2);
  stutter(t, t);
  EXPECT_STREAM(int, t, 1, 1, 7, 7, 2, 2);
  for (size_t n = 0; n < 200000; n = 7 * n + 1)
    check_long_streams(n);
  return failures;
}

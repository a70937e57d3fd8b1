/* Newer GCCs keep a long list of bytes as one value. Each of its items still has its place. */
/* { dg-do run } */
/* { dg-options "-O0" } */

#include <assert.h>
#include <streamclk.h>

#define SEVEN 1, 2, 3, 4, 5, 6, 127
#define FOUR_TIMES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define BYTES FOUR_TIMES(FOUR_TIMES(SEVEN, SEVEN)) /* 224 of them */

sclk_block void look_up(sclk_stream int x, sclk_out int y) {
  signed char t[230] = {BYTES};
  y = x + t[72] * t[139] + t[222] + t[224];
}

sclk_graph(look_up) void in_graph(sclk_stream int x, sclk_out int y);

sclk_node void in_node(sclk_stream int x, sclk_out int y) {
  unsigned char t[230] = {BYTES, [229] = x};
  y = t[229] + t[72] * t[139] + t[222] + t[224];
}

int main(void) {
  int x[] = {1, 2}, y[2];
  in_graph(x, y);
  assert(y[1] == 2 + 3 * 127 + 6);
  in_node(x, y);
  assert(y[1] == 2 + 3 * 127 + 6);
  return 0;
}

/* A stateless stage does not compute the tokens that a constant word drops. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
/* { dg-additional-sources "aux/counted.c" } */

#include "aux/expect.h"

/* It counts its calls, out of the compiler's sight. */
__attribute__((const)) int counted(int x);
int calls_counted(void);

sclk_kernel void sum(sclk_stream int w[3], sclk_out int y) {
  y = counted(w[0] + w[1] + w[2]);
}

sclk_node void regular(sclk_stream int x, sclk_out int y) {
  int all;
  sum(sclk_window(x, 3, 1), all);
  y = sclk_when(sclk_buffer(counted(all)), "(0100)");
}

sclk_node void irregular(sclk_stream int x, sclk_out int y) {
  int all;
  sum(sclk_window(x, 3, 1), all);
  y = sclk_when(all + 1, "(10100100)");
}

sclk_node void unused(sclk_stream int x, sclk_out int y) {
  int ignored = counted(x);
  y = x;
}

static int x[802];

int main(void) {
  for (int i = 0; i < 802; i++)
    x[i] = i;
  sclk_stream int y[];
  int first[3];
  regular(x, y);
  EXPECT(sclk_count(y) == 200 && calls_counted() == 400);
  sclk_domain(first, y, 1, 0, 3);
  EXPECT_TOKENS(first, 6, 18, 30);
  irregular(x, y);
  EXPECT(sclk_count(y) == 300 && calls_counted() == 700);
  sclk_domain(first, y, 1, 0, 3);
  EXPECT_TOKENS(first, 4, 10, 19);
  unused(x, y);
  EXPECT(calls_counted() == 700);
  return failures;
}

/* A kernel that is defined in another file brings its neighbours and its reduction with it. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" "-O2 -flto" "-O2 -fPIC -std=c99 -pedantic" } */
/* { dg-additional-sources "aux/library.c" } */
#include "aux/expect.h"

sclk_kernel void difference(int gain, sclk_stream int x, sclk_out int r);
sclk_kernel void greatest(sclk_stream int, sclk_reduce int);
static sclk_kernel void square(sclk_stream int x, sclk_out int r);

int main(void) {
  int x[4] = {1, 2, 4, 3}, top;
  sclk_stream int t[];
  square(x, t);
  difference(2, t, t);
  greatest(t, top);
  EXPECT_STREAM(int, t, 6, 24, -14);
  EXPECT(top == 24);
  return failures;
}

static sclk_kernel void square(sclk_stream int x, sclk_out int r) {
  r = x * x;
}

/* Graphs in a header, and in another file. */
/* { dg-do run } */
/* { dg-variants "-O0 -g" "-O2 -flto -g -fPIC -std=c99 -pedantic" } */
/* { dg-additional-sources "aux/library.c" } */

#include "../streams/aux/expect.h"
#include "aux/smooth.h"

int main(void) {
  int u[8] = {0, 0, 0, 1, 0, 0, 0, 0}, v[8] = {0}, total = 1;
  smooth(3, u, v);
  EXPECT_ITEMS(int, v, 0, 0, 1, 3, 1, 0, 0, 0);
  smooth_twice(u, v);
  EXPECT_ITEMS(int, v, 0, 0, 4, 6, 4, 1, 0, 0);
  squares(v, u, total);
  EXPECT_ITEMS(int, u, 0, 0, 16, 36, 16, 1, 0, 0);
  EXPECT(total == 70);
  return failures;
}

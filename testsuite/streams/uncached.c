/* Large outputs in long rows are stored past the cache, at any alignment. */
/* { dg-do run } */
/* { dg-require x86_64 } */
/* { dg-variants "-O2" "-O2 -fopenmp" } */
/* { dg-final { scan-assembler "movntps" } } */

#include <stdlib.h>

#include "aux/expect.h"

static sclk_kernel void spread(sclk_stream int x, sclk_out int a, sclk_out int b,
                               sclk_reduce int top) {
  a = sclk_at(x, 0, -1) + 1;
  b = 2 * x;
  top = top > x ? top : x;
}

static void check(int n, int m, int *x, int *a, int *b) {
  int top;
  memset(a, 0, sizeof(int) * n * m);
  spread(sclk_view(x, n, m), sclk_view(a, n, m), sclk_view(b, n, m), top);
  int wrong = top != n * m - 1;
  for (int i = 0; i < n; i++)
    for (int j = 0, at = i * m; j < m; j++, at++)
      wrong |= j == 0 ? a[at] != 0 : a[at] != at || b[at] != 2 * at;
  EXPECT(!wrong);
}

int main(void) {
  int n = hidden(1301), m = hidden(5003), room = (n * m + 64) / 16 * 16;
  int *x = malloc(sizeof(int) * 3 * room);
  for (int i = 0; i < n * m; i++)
    x[i] = i;
  check(n, m, x, x + room + 3, x + 2 * room + 3);
  check(n, m, x, x + room, x + 2 * room + 1);
  free(x);
  return failures;
}

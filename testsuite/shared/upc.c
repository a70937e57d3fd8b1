/* UPC's words, and which accesses its pragma makes strict.
   { dg-do run } { dg-processes 3 } { dg-options -fdump-tree-original=original }
   { dg-final { scan-file-times original {sclk\.(read|write)[^\n]*, 1(, 1111)?\)} 5 } }
   { dg-final { scan-file-times original {sclk\.write[^\n]*, 0, 1111\)} 3 } } */
#include "testsuite/streams/aux/expect.h"

#include <streamclk/upc.h>

#pragma upc strict
static void by_default(shared int a[3], relaxed shared int b[3]) {
  a[0] = 1111;
  b[0] = 1111;
  {
#pragma upc relaxed
    a[1] = 1111;
  }
  a[2] = 1111;
}
#pragma upc relaxed

static void by_word(shared int a[3], strict shared int b[3]) {
  a[0] = 1111;
  b[0] = 1111;
  if (MYTHREAD == 0) {
#pragma upc strict
    b[1] = 1111;
    a[1] = 1111;
  }
}

int main(void) {
  sclk_shared_by(3) int a[THREADS][5];
  shared int b[3], c[3];
  shared double *p = upc_all_alloc(THREADS, 2 * sizeof(double));
  a[MYTHREAD][4] = MYTHREAD;
  p[2 * MYTHREAD + 1] = MYTHREAD;
  upc_barrier;
  for (int t = 0; t < THREADS; t++)
    EXPECT(a[t][4] == t && p[2 * t + 1] == t && sclk_owner(p, 2 * t) == t);
  by_default(b, c);
  by_word(b, c);
  upc_barrier();
  EXPECT(b[2] == 1111 && c[1] == 1111 && c[2] == 0);
  return failures;
}

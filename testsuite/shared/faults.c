/* A handler that returns leaves every process as it was, and in step.
   { dg-do run } { dg-variants "-O0" "-O2" } { dg-processes 3 } { dg-plugin-args isa=none } */
#include <streamclk/shared.h>

#include "testsuite/streams/aux/expect.h"

static sclk_kernel void next(sclk_stream int x, sclk_out int r) {
  r = sclk_at(x, 1) + 1;
}

static int first_of(int a, int b) {
  return b * 0 + a;
}

static sclk_kernel void first(sclk_stream int x, sclk_reduce int r) {
  r = first_of(r, x);
}

static void private_copies(int *from, int *to, sclk_shared int a[9]) {
  next(sclk_view(from, 9), a);
  next(a, sclk_view(to, 9));
}

static sclk_kernel void add(sclk_stream int x, sclk_stream int y, sclk_out int r) {
  r = x + y;
}

int main(void) {
  sclk_shared sclk_memstream int a[9], b[9], offsets[2] = {1, 9};
  int is_last = SCLK_MYPROC == SCLK_PROCS - 1, n = 9 - is_last, result = 5;
  int own_offsets[2] = {0, 1 + is_last}, fetched[2];

  EXPECT_FAULT(is_last ? SCLK_ERROR_SHAPE : SCLK_ERROR_PROCESS,
               is_last ? "shapes differ in the call" : "process 2 has had a fault",
               next(sclk_slice(a, 0, n, 1), b));
  EXPECT_FAULT(is_last ? SCLK_ERROR_RANGE : SCLK_ERROR_PROCESS, "",
               sclk_domain(b, a, 1, 0, 9 + is_last));
  if (SCLK_PROCS > 1) {
    EXPECT_FAULT(SCLK_ERROR_SHAPE, "[9] on process 0, but [8] on process 2",
                 next(sclk_slice(a, 0, n, 1), sclk_slice(b, 0, n, 1)));
    EXPECT_FAULT(SCLK_ERROR_SHAPE, "differ between process 0",
                 next(sclk_slice(a, 0, 8, 1), sclk_slice(b, is_last, 8 + is_last, 1)));
    EXPECT_FAULT(SCLK_ERROR_SHAPE, "private offsets differ",
                 sclk_scatter(b, own_offsets, 1, SCLK_ADD));
  }
  EXPECT_FAULT(is_last ? SCLK_ERROR_RANGE : SCLK_ERROR_PROCESS, "",
               first(sclk_slice(a, 0, 9 + is_last, 1), result));
  EXPECT_FAULT(SCLK_ERROR_OFFSET, "offset 9", sclk_scatter(b, offsets, 1, SCLK_ADD));
  EXPECT_FAULT(SCLK_ERROR_EMPTY, "no first element", first(sclk_slice(a, 0, hidden(0), 1), result));
  for (int i = 0; i < 9; i++)
    EXPECT(b[i] == 0);
  EXPECT(result == 5);

  /* One process's guard sends it to the plain form, and the others follow. */
  int memory[20] = {0};
  add(a, sclk_view(memory, 9), sclk_view(memory + (is_last ? 1 : 10), 9));
  private_copies(memory, memory + 10, a);
  EXPECT(memory[10] == 2 && memory[16] == 2 && memory[17] == 1);

  /* Offsets may differ where nothing shared is written. */
  a[2] = a[1] = 7;
  sclk_gather(fetched, a, own_offsets, SCLK_FETCH);
  EXPECT(fetched[1] == 7);

  sclk_shared struct { int items[3]; } s[2];
  EXPECT_FAULT(SCLK_ERROR_RANGE, "dimension 0 of 'items'", result = s[0].items[hidden(3)]);
  return failures;
}

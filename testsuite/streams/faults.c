/* Faults at run time reach the handler once, with their line, and leave the outputs alone. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/expect.h"

#include <stdint.h>

sclk_kernel void add(sclk_stream int x, sclk_stream int y, sclk_out int r) {
  r = x + y;
}

sclk_kernel void total(sclk_stream int x, sclk_reduce int sum) {
  sum += x;
}

sclk_kernel void above(sclk_stream int x, sclk_out int r) {
  r = sclk_at(x, -1, 0);
}

sclk_kernel void first_of(sclk_stream int v[2], sclk_out int r) {
  r = v[0];
}

static int x[6] = {1, 2, 3, 4, 5, 6}, r[6];

static void shapes(int five) {
  sclk_stream int t[], u[];
  int sum = 0, blocks[4] = {0};
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "'x' is [6], 'y' is [5]", add(x, sclk_view(x, five), r));
  EXPECT(faults.line == __LINE__ - 1);
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "'r' is [5]", add(x, x, t); add(t, x, sclk_view(r, five)));
  EXPECT_STREAM(int, t, 2, 4, 6, 8, 10, 12);
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "shapes differ", add(x, x, u); add(x, sclk_view(x, five), u);
               total(u, sum));
  EXPECT(sum == 42);
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "does not divide", total(t, blocks));
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "with 2 offsets", above(t, u));
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "extent of 2", first_of(sclk_view(x, 1, five), u));
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "rank 2", sclk_domain(u, t, 2, 0, 1, 0, 1));
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "sclk_copy gives", sclk_copy(sclk_view(r, five), x));
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "differ", sclk_interleave(u, x, sclk_view(x, five)));
  EXPECT_STREAM(int, u, 2, 4, 6, 8, 10, 12);
}

static void after_a_fused_chain(int five) {
  sclk_stream int t[];
  int sum;
  add(x, x, t);
  total(t, sum);
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "shapes differ", add(x, sclk_view(x, five), t));
  EXPECT_STREAM(int, t, 2, 4, 6, 8, 10, 12);
}

static void ranges(int zero) {
  sclk_stream int t[], g[][2];
  EXPECT_FAULT(SCLK_ERROR_RANGE, "outside", add(sclk_slice(x, 1, 7 + zero, 1), x, r));
  EXPECT_FAULT(SCLK_ERROR_RANGE, "step",
               add(sclk_slice(x, 0, 6, zero), sclk_slice(x, 0, 6, zero), r));
  EXPECT_FAULT(SCLK_ERROR_RANGE, "negative", sclk_copy(t, sclk_view(x, zero - 1)));
  EXPECT_FAULT(SCLK_ERROR_RANGE, "outside the source", sclk_domain(t, x, 1, 2, 1 + zero));
  EXPECT_FAULT(SCLK_ERROR_RANGE, "at least one", sclk_group(g, x, SCLK_HALO, 1, zero));
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "elements of shape [3]", sclk_group(g, x, SCLK_HALO, 1, 3 + zero));
  EXPECT_FAULT(SCLK_ERROR_RANGE, "no dimension 1", (void)sclk_dim(x, 1 + zero));
  EXPECT_FAULT(SCLK_ERROR_OFFSET, "offset -1, at position 1",
               sclk_scatter(r, ((int[]){0, zero - 1}), 5, SCLK_ADD));
  EXPECT_FAULT(SCLK_ERROR_OFFSET, "offset 6",
               sclk_gather(sclk_view(r, 2), x, ((int[]){0, 6 + zero}), SCLK_FETCH));
}

static void sizes(size_t huge) {
  sclk_stream int t[];
  EXPECT_FAULT(SCLK_ERROR_OVERFLOW, "overflows", sclk_copy(t, sclk_view(x, huge, huge)));
  EXPECT_FAULT(SCLK_ERROR_OVERFLOW, "stride", sclk_copy(t, sclk_strided(x, 9, huge)));
  EXPECT_FAULT(SCLK_ERROR_OVERFLOW, "overflows", sclk_repeat(t, x, 1, huge * 2));
  EXPECT_FAULT(SCLK_ERROR_MEMORY, "out of memory", sclk_copy(t, sclk_strided(x, huge, 0)));
  EXPECT(sclk_count(t) == 0);
}

int main(void) {
  shapes(hidden(5));
  after_a_fused_chain(hidden(5));
  ranges(hidden(0));
  sizes(SIZE_MAX >> hidden(6));
  EXPECT_ITEMS(int, r, 0, 0, 0, 0, 0, 0);
  return failures;
}

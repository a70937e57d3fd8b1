/* Memstreams and connectors: their shapes, passing them, and freeing them on every way out. */
/* { dg-do run } */
/* { dg-variants "-O0 -g" "-O2 -g -fsanitize=address,undefined -fno-sanitize-recover=all" } */
#include "aux/expect.h"

typedef int triple[3];

static sclk_stream int remembered[];

sclk_kernel void add(int amount, sclk_stream int x, sclk_out int r) {
  r = x + amount;
}

static int corner(sclk_memstream int a[SCLK_ANY][SCLK_ANY]);

static int corner(sclk_memstream int a[SCLK_ANY][SCLK_ANY]) {
  return a[sclk_dim(a, 0) - 1][sclk_dim(a, 1) - 1];
}

static int reshaped(sclk_memstream int a[SCLK_ANY][SCLK_ANY], size_t n, size_t m) {
  sclk_reshape(a, n, m);
  a[1][0] += 100;
  return corner(a);
}

static int first(size_t n, size_t m, sclk_memstream int a[n][m]) {
  return a[0][0] + (int)sclk_count(a);
}

static int fixed(sclk_memstream int a[2][3]) {
  return a[1][1];
}

static void bump(sclk_memstream int one) {
  one++;
}

static void add_times(int times, sclk_stream int t[]) {
  if (times > 0) {
    add(1, t, t);
    add_times(times - 1, t);
  }
}

static void shapes(int n) {
  sclk_memstream int single = 4;
  sclk_memstream int constant[2][3] = {{0, 1, 2}, {3, 4, 5}};
  sclk_memstream triple rows[5];
  sclk_memstream int sized[n][n + 1];
  _Static_assert(sclk_count(constant) == 6 && sclk_dim(constant, 1) == 3, "constant shape");
  EXPECT(sclk_count(single) == 1 && sclk_count(rows) == 5 && sclk_dim(sized, 1) == 3);
  EXPECT(sclk_dim(constant, hidden(1)) == 3 && sizeof sized == 6 * sizeof(int));
  add(10, constant, sized);
  add(1, single, single);
  bump(single);
  EXPECT(single == 6 && fixed(constant) == 4 && first(2, 3, sized) == 16);
  EXPECT(corner(constant) == 5 && corner(sized) == 15);
  EXPECT(reshaped(constant, 2, 2) == 3 && constant[0][2] == 102);
}

static void dynamic(void) {
  sclk_memstream int a[SCLK_ANY][SCLK_ANY] = sclk_alloc(sizeof(int), 8, 5);
  EXPECT(a[7][4] == 0 && sclk_dim(a, 0) == 8 && sclk_dim(a, 1) == 5);
  for (int i = 0; i < 40; i++)
    a[i / 5][i % 5] = i;
  sclk_reshape(a, 4, 10);
  EXPECT(a[1][0] == 10 && a[3][9] == 39 && corner(a) == 39);
  sclk_reshape(a, 2, 2);
  add(1, a, a);
  EXPECT_STREAM(int, a, 1, 2, 3, 4);
  EXPECT(reshaped(a, 5, 8) == 39 && sclk_count(a) == 4 && first(2, 2, a) == 5);
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "holds only 40", sclk_reshape(a, 41, 1));
  EXPECT(sclk_dim(a, 0) == 2);

  sclk_memstream triple b[SCLK_ANY][SCLK_ANY][SCLK_ANY] = sclk_alloc(sizeof(triple), 2, 3, 4);
  b[1][2][3][2] = 7;
  sclk_reshape(b, 4, 2, 3);
  EXPECT(b[3][1][2][2] == 7 && sclk_count(b) == 24);
}

static void connectors(void) {
  sclk_stream int t[], u[];
  EXPECT(sclk_count(t) == 0 && sclk_dim(t, 0) == 0);
  add(1, t, u);
  EXPECT(sclk_count(u) == 0);
  add(0, ((int[2][2]){{1, 2}, {3, 4}}), t);
  for (int i = 0; i < 5; i++) {
    if (i % 2)
      add(10, t, t);
    else
      add(1, t, u);
  }
  add_times(3, t);
  EXPECT(sclk_dim(t, 0) == 2 && sclk_dim(t, 1) == 2);
  EXPECT_STREAM(int, t, 24, 25, 26, 27);
  EXPECT_STREAM(int, u, 22, 23, 24, 25);
  sclk_copy(remembered, t);
}

/* The sanitizer reports whatever is not freed. */
static int ways_out(int way) {
  for (int turn = 0; turn < 2; turn++) {
    sclk_memstream int large[4000000] = {1};
    sclk_memstream int any[SCLK_ANY] = sclk_alloc(sizeof(int), 3);
    sclk_stream int t[];
    add(large[0], any, t);
    if (way == 0)
      return (int)sclk_count(t);
    if (way == 1)
      break;
    if (way == 2)
      continue;
    goto out;
  }
out:
  return 3;
}

int main(void) {
  shapes(hidden(2));
  dynamic();
  connectors();
  EXPECT_STREAM(int, remembered, 24, 25, 26, 27);
  for (int way = 0; way < 4; way++)
    EXPECT(ways_out(hidden(way)) == 3);
  return failures;
}

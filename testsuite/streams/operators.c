/* Each operator and mode, against values worked out by hand. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/expect.h"

static int s[5] = {1, 2, 3, 4, 5};
static int m[2][3] = {{1, 2, 3}, {4, 5, 6}};
static const int low = 8, high = 9;

static void windows(void) {
  sclk_stream int g[][2], w[][3], box[][2][2];
  sclk_group(g, s, SCLK_HALO, 1, 2);
  EXPECT_STREAM(int, g, 1, 2, 3, 4);
  sclk_group(g, s, SCLK_PERIODIC, 1, 2);
  EXPECT_STREAM(int, g, 1, 2, 3, 4, 5, 1);
  sclk_group(g, s, SCLK_MIRROR, 1, 2);
  EXPECT_STREAM(int, g, 1, 2, 3, 4, 5, 4);
  sclk_group(box, m, SCLK_CONSTANT, 2, 2, &low, 2, &high);
  EXPECT_STREAM(int, box, 1, 2, 4, 5, 3, 9, 6, 9);
  sclk_stencil(w, s, SCLK_HALO, 1, -1, 1);
  EXPECT_STREAM(int, w, 1, 2, 3, 2, 3, 4, 3, 4, 5);
  sclk_stencil(w, s, SCLK_EDGE, 1, 1, 3);
  EXPECT_STREAM(int, w, 2, 3, 4, 3, 4, 5, 4, 5, 5, 5, 5, 5, 5, 5, 5);
  sclk_stencil(box, sclk_slice(m, 0, 1, 1, 0, 2, 1), SCLK_CONSTANT, 2, -1, 0, &low, -1, 0, &high);
  EXPECT_STREAM(int, box, 8, 8, 9, 1, 8, 8, 1, 2);
  sclk_group_ext(w, s, 1, -1, SCLK_CONSTANT, &low, 1, SCLK_EDGE);
  EXPECT_STREAM(int, w, 8, 1, 2, 3, 4, 5);
  sclk_group_ext(w, s, 1, -2, SCLK_HALO, 0, SCLK_CONSTANT, &high);
  EXPECT_STREAM(int, w, 2, 3, 4, 5, 9, 9);
  sclk_stencil_ext(w, s, 1, -1, SCLK_MIRROR, 1, SCLK_HALO);
  EXPECT_STREAM(int, w, 2, 1, 2, 1, 2, 3, 2, 3, 4, 3, 4, 5);
  sclk_stencil(w, sclk_slice(s, 0, 2, 1), SCLK_HALO, 1, -1, 1);
  EXPECT(sclk_count(w) == 0);

  int array[4][2];
  sclk_stencil(array, s, SCLK_HALO, 1, 0, hidden(1));
  EXPECT_ITEMS(int, array, 1, 2, 2, 3, 3, 4, 4, 5);
  sclk_copy(g, array);
  sclk_group(box, g, SCLK_HALO, 1, 2);
  EXPECT(sclk_count(box) == 2);
}

static void maps(void) {
  sclk_stream int t[], u[];
  sclk_domain(t, m, 2, 0, 2, 1, 3);
  EXPECT_STREAM(int, t, 2, 3, 5, 6);
  sclk_take_skip(t, s, 1, 2, 2);
  EXPECT_STREAM(int, t, 1, 2, 5);
  sclk_replicate(u, t, 1, 2);
  EXPECT_STREAM(int, u, 1, 1, 2, 2, 5, 5);
  sclk_repeat(t, t, 1, 2);
  EXPECT_STREAM(int, t, 1, 2, 5, 1, 2, 5);
  sclk_interleave(t, t, u);
  EXPECT_STREAM(int, t, 1, 1, 2, 1, 5, 2, 1, 2, 2, 5, 5, 5);
  sclk_cat(t, m, sclk_slice(m, 0, 1, 1, 0, 3, 1));
  EXPECT(sclk_dim(t, 0) == 3 && sclk_dim(t, 1) == 3);
  EXPECT_STREAM(int, t, 1, 2, 3, 4, 5, 6, 1, 2, 3);
  sclk_replicate(t, m, 2, 2, 1);
  EXPECT_STREAM(int, t, 1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6);
  sclk_repeat(t, m, 2, 1, 0);
  EXPECT(sclk_dim(t, 0) == 2 && sclk_count(t) == 0);
}

static void transfers(void) {
  int base[2][2] = {{10, 20}, {30, 40}}, got[3];
  signed char offsets[3] = {3, 0, 3};
  sclk_stream int t[];
  sclk_scatter(base, offsets, ((int[]){1, 2, 3}), SCLK_ASSIGN);
  EXPECT_ITEMS(int, base, 2, 20, 30, 3);
  sclk_scatter(base, offsets, 5, SCLK_ADD);
  sclk_scatter(base, offsets, 2, SCLK_MUL);
  EXPECT_ITEMS(int, base, 14, 20, 30, 52);
  sclk_scatter(base, offsets, ((int[]){60, 1, 55}), SCLK_MAX);
  sclk_scatter(base, offsets, 12, SCLK_MIN);
  EXPECT_ITEMS(int, base, 12, 20, 30, 12);
  sclk_gather(got, base, offsets, SCLK_INC);
  EXPECT_ITEMS(int, got, 12, 12, 13);
  sclk_gather(t, sclk_slice(base, 0, 2, 1, 1, 2, 1), ((size_t[2][1]){{1}, {0}}), SCLK_FETCH);
  EXPECT(sclk_dim(t, 1) == 1);
  EXPECT_STREAM(int, t, 14, 20);

  int rows[2][3], order[3] = {2, 0, 1};
  sclk_gather(rows, m, ((long[]){1, 0}), SCLK_FETCH);
  EXPECT_ITEMS(int, rows, 4, 5, 6, 1, 2, 3);
  sclk_scatter(order, order, order, SCLK_ASSIGN);
  EXPECT_ITEMS(int, order, 0, 1, 2);
}

int main(void) {
  windows();
  maps();
  transfers();
  return failures;
}

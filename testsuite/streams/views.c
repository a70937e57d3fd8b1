/* Views as inputs and outputs, nested; neighbours, margins and boundary modes. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/expect.h"

sclk_kernel void negate(sclk_stream int x, sclk_out int r) {
  r = -x;
}

sclk_kernel void swap_pair(sclk_stream int v[2], sclk_out int w[2]) {
  w[0] = v[1];
  w[1] = v[0];
}

sclk_kernel void digits(sclk_stream int x, sclk_out int r) {
  r = 0;
  for (int k = -1; k <= 1; k++)
    r = 10 * r + sclk_at(x, k);
}

sclk_kernel void ahead(sclk_stream int x, sclk_out int r) {
  r = sclk_at(x, 1);
}

sclk_kernel void far_behind(sclk_stream int x, sclk_out int r) {
  r = sclk_at(x, -7);
}

sclk_kernel void diagonal(sclk_stream int x, sclk_out int r) {
  r = sclk_at(x, -1, -1);
}

static const int moves[2][2] = {{0, 1}, {-1, 0}};

sclk_kernel void propagate(sclk_stream int f[2], sclk_out int g[2]) {
  for (int q = 0; q < 2; q++) {
    const int dy = moves[q][0];
    g[q] = sclk_at(f, dy, moves[q][1])[q];
  }
}

sclk_kernel void total(sclk_stream int x, sclk_reduce int sum) {
  sum += x;
}

static void views(int n) {
  int a[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}, *p = a[0], b[12] = {0};
  sclk_stream int t[];
  negate(sclk_view(p, n, 2), t);
  EXPECT(sclk_dim(t, 0) == 3 && sclk_dim(t, 1) == 2);
  negate(sclk_strided(p, 4, 1, n, 4), t);
  EXPECT_STREAM(int, t, -1, -5, -9, -2, -6, -10, -3, -7, -11, -4, -8, -12);
  negate(sclk_view(p, n), sclk_strided(b + 4, n, -2));
  EXPECT_ITEMS(int, b, -3, 0, -2, 0, -1, 0, 0, 0, 0, 0, 0, 0);
  EXPECT_STREAM(int, sclk_slice(a, 0, n, 2, 1, 4, 2), 2, 4, 10, 12);
  EXPECT_STREAM(int, sclk_slice(sclk_slice(a, 1, 3, 1, 0, 4, 1), 1, 2, 1, 1, 4, 1), 10, 11, 12);
  EXPECT_STREAM(int, sclk_slice(t, 1, 3, 1, 0, 1, 1), -2, -3);
  EXPECT(sclk_count(sclk_slice(a, 1, 1, 1, 0, 4, 3)) == 0 && sclk_dim(sclk_soa(a), 0) == 4);
  negate(a[0], a[2]);
  EXPECT_ITEMS(int, a[2], -1, -2, -3, -4);

  int planes[2][3] = {{1, 2, 3}, {4, 5, 6}}, pairs[3][2];
  swap_pair(sclk_soa(planes), pairs);
  EXPECT_ITEMS(int, pairs, 4, 1, 5, 2, 6, 3);
  swap_pair(sclk_slice(pairs, 0, 2, 1), sclk_slice(sclk_soa(planes), 1, 3, 1));
  EXPECT_ITEMS(int, planes, 1, 1, 2, 4, 4, 5);
}

static void margins(void) {
  int x[6] = {1, 2, 3, 4, 5, 6}, r[6] = {9, 9, 9, 9, 9, 9}, sum;
  sclk_stream int t[], u[];
  digits(x, r);
  EXPECT_ITEMS(int, r, 9, 123, 234, 345, 456, 9);
  digits(x, t);
  ahead(t, u);
  negate(u, r);
  total(u, sum);
  EXPECT_ITEMS(int, r, 9, -234, -345, -456, 456, 9);
  EXPECT(sum == 234 + 345 + 456 && sclk_dim(t, 0) == 4 && sclk_count(u) == 3);
  EXPECT_STREAM(int, u, 234, 345, 456);
  ahead(sclk_bounded(t, SCLK_PERIODIC), u);
  EXPECT_STREAM(int, u, 234, 345, 456, 123);
  far_behind(x, t);
  total(t, sum);
  EXPECT(sum == 0 && sclk_count(t) == 0);
}

static void modes(void) {
  int x[3] = {1, 2, 3}, r[3], seven = 7, eight = 8;
  digits(sclk_bounded(x, SCLK_PERIODIC), r);
  EXPECT_ITEMS(int, r, 312, 123, 231);
  digits(sclk_bounded(x, SCLK_EDGE), r);
  EXPECT_ITEMS(int, r, 112, 123, 233);
  digits(sclk_bounded(x, SCLK_MIRROR), r);
  EXPECT_ITEMS(int, r, 212, 123, 232);
  digits(sclk_bounded(x, SCLK_CONSTANT, &seven), r);
  EXPECT_ITEMS(int, r, 712, 123, 237);
  far_behind(sclk_bounded(x, SCLK_PERIODIC), r);
  EXPECT_ITEMS(int, r, 3, 1, 2);
  far_behind(sclk_bounded(x, SCLK_MIRROR), r);
  EXPECT_ITEMS(int, r, 2, 3, 2);

  int a[2][2] = {{1, 2}, {3, 4}}, b[2][2] = {{0}};
  diagonal(sclk_bounded(a, SCLK_CONSTANT, &seven, SCLK_CONSTANT, &eight), b);
  EXPECT_ITEMS(int, b, 7, 7, 8, 1);
  diagonal(sclk_bounded(a, SCLK_HALO, SCLK_PERIODIC), b);
  EXPECT_ITEMS(int, b, 7, 7, 2, 1);

  int f[2][2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, g[2][2][2], wall[2] = {-1, -2};
  propagate(sclk_bounded(sclk_soa(f), SCLK_PERIODIC), sclk_soa(g));
  EXPECT_ITEMS(int, g, 2, 1, 4, 3, 7, 8, 5, 6);
  propagate(sclk_bounded(sclk_soa(f), SCLK_CONSTANT, wall), sclk_soa(g));
  EXPECT_ITEMS(int, g, 2, -1, 4, -1, -2, -2, 5, 6);
}

static void planes_of_connectors(int two) {
  int f[2][2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, g[2][2][2];
  sclk_stream int planes[], cells[][2], blocks[][2][2];
  sclk_copy(planes, sclk_view(**f, two, 2, 2));
  propagate(sclk_bounded(sclk_soa(planes), SCLK_PERIODIC), sclk_soa(g));
  EXPECT_ITEMS(int, g, 2, 1, 4, 3, 7, 8, 5, 6);
  sclk_copy(cells, sclk_slice(sclk_soa(planes), 1, 2, 1, 0, two, 1));
  EXPECT_STREAM(int, cells, 3, 7, 4, 8);
  sclk_copy(blocks, sclk_soa(sclk_soa(planes)));
  EXPECT_STREAM(int, blocks, 1, 5, 3, 7, 2, 6, 4, 8);
  EXPECT_STREAM(int, sclk_soa(planes), 1, 5, 2, 6, 3, 7, 4, 8);
  EXPECT(sclk_count(sclk_soa(planes)) == 4 && sclk_dim(sclk_soa(planes), 1) == 2);
  sclk_flatten(planes, planes);
  EXPECT_FAULT(SCLK_ERROR_SHAPE, "two dimensions", sclk_copy(cells, sclk_soa(planes)));
}

int main(void) {
  planes_of_connectors(hidden(2));
  views(hidden(3));
  margins();
  modes();
  return failures;
}

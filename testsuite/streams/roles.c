/* Kernel parameters of every role. */
/* { dg-do run } */
/* { dg-variants "-O0" } */
#include "aux/expect.h"

typedef struct {
  float x, y;
} point;

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y;
}

void sclk_kernel look_up(const int *table, sclk_stream unsigned char key, sclk_out int value) {
  value = table[key];
}

static sclk_kernel void keep_positive(sclk_stream int x, sclk_out int r) {
  if (x <= 0)
    return;
  r = x;
}

sclk_kernel void twice(sclk_inout int x) {
  x *= 2;
}

sclk_kernel void shift(point by, sclk_stream point p, sclk_out point q, sclk_out float sum) {
  q = p;
  q.x += by.x;
  q.y += by.y;
  sum = q.x + q.y;
}

sclk_kernel void reverse3(sclk_stream int v[3], sclk_out int w[3]) {
  for (int i = 0; i < 3; i++)
    w[i] = v[2 - i];
}

sclk_kernel void number(sclk_out int n, sclk_out int column) {
  n = (int)(10 * sclk_index(0) + sclk_index(1));
  column = (int)sclk_index(1);
}

sclk_kernel void odd_ones(sclk_stream int x, sclk_mout int r) {
  r = x;
  if (x % 2)
    sclk_push(r);
  r = -x;
  if (x % 3 == 0)
    sclk_push(r);
}

sclk_kernel void count_up(sclk_stream int n, sclk_mout int pair[2]) {
  for (int i = 0; i < n; i++) {
    pair[0] = n;
    pair[1] = i;
    sclk_push(pair);
  }
}

sclk_kernel void trace_row(int n, const int m[n][n], sclk_out int r) {
  r = m[sclk_index(0)][sclk_index(0)];
}

static void plain_and_streams(int n, int m, float x[n][m], float y[n][m]) {
  float r[n][m];
  n = m = 0; /* The shapes stay as they were on entry. */
  saxpy(2, x, y, r);
  EXPECT_STREAM(float, r, 12, 24, 36, 48, 60, 72);
}

static void outputs(void) {
  int x[4] = {-1, 2, -3, 4}, r[4] = {9, 9, 9, 9};
  sclk_stream int t[];
  keep_positive(x, r);
  EXPECT_ITEMS(int, r, 9, 2, 9, 4);
  sclk_copy(t, r);
  keep_positive(x, t);
  EXPECT_STREAM(int, t, 0, 2, 0, 4);
  twice(t);
  twice(x);
  EXPECT_STREAM(int, t, 0, 4, 0, 8);
  EXPECT_ITEMS(int, x, -2, 4, -6, 8);

  int grid[2][3];
  number(grid, t);
  EXPECT_ITEMS(int, grid, 0, 1, 2, 10, 11, 12);
  EXPECT_STREAM(int, t, 0, 1, 2, 0, 1, 2);
}

static void elements(void) {
  point p[2] = {{1, 2}, {3, 4}}, q[2];
  sclk_stream point moved[];
  sclk_stream float sums[];
  float last[2];
  shift((point){10, 20}, p, moved, sums);
  shift((point){1, 1}, moved, q, last);
  EXPECT_ITEMS(float, q, 12, 23, 14, 25);
  EXPECT_STREAM(float, sums, 33, 37);

  int v[2][3] = {{1, 2, 3}, {4, 5, 6}}, one[3] = {7, 8, 9};
  reverse3(v, v);
  reverse3(one, one);
  EXPECT_ITEMS(int, v, 3, 2, 1, 6, 5, 4);
  EXPECT_ITEMS(int, one, 9, 8, 7);
}

static void pushes(void) {
  int x[2][3] = {{1, 2, 3}, {4, 5, 6}};
  sclk_stream int t[], pairs[][2];
  odd_ones(x, t);
  EXPECT_STREAM(int, t, 1, 3, -3, 5, -6);
  count_up(((int[]){2, 0, 1}), pairs);
  EXPECT(sclk_count(pairs) == 3);
  EXPECT_STREAM(int, pairs, 2, 0, 2, 1, 1, 0);

  static int many[100000];
  for (int i = 0; i < 100000; i++)
    many[i] = 1;
  odd_ones(many, t);
  odd_ones(t, t);
  EXPECT(sclk_count(t) == 100000);
}

static void pointers(void) {
  int *table = sclk_global_alloc(3 * sizeof(int)), values[3], m[2][2] = {{1, 2}, {3, 4}},
      diagonal[2];
  EXPECT((size_t)table % 64 == 0);
  for (int i = 0; i < 3; i++)
    table[i] = 100 + i;
  look_up(table, ((unsigned char[]){2, 0, 1}), values);
  EXPECT_ITEMS(int, values, 102, 100, 101);
  sclk_global_free(table);
  trace_row(2, m, diagonal);
  EXPECT_ITEMS(int, diagonal, 1, 4);
}

int main(void) {
  plain_and_streams(2, 3, (float[2][3]){{1, 2, 3}, {4, 5, 6}},
                    (float[2][3]){{10, 20, 30}, {40, 50, 60}});
  outputs();
  elements();
  pushes();
  pointers();
  return failures;
}

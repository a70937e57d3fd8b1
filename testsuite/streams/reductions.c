/* Every form of reduction, and the documented grouping of a sum. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/expect.h"

#include <math.h>

typedef struct {
  int scale, offset;
} affine;

static affine compose(affine f, affine g) {
  return (affine){f.scale * g.scale, f.offset * g.scale + g.offset};
}

sclk_kernel void sum(sclk_stream float x, sclk_reduce float r) {
  r += x;
}

sclk_kernel void integers(sclk_stream int x, sclk_reduce int product, sclk_reduce int all,
                          sclk_reduce int any, sclk_reduce int parity, sclk_reduce long odd,
                          sclk_reduce int least, sclk_reduce _Bool seen) {
  product = product * x;
  all &= x;
  any |= x;
  parity ^= x;
  if (x % 2)
    odd++;
  least = x < least ? x : least;
  seen |= x == 7;
}

sclk_kernel void extremes(sclk_stream float x, sclk_reduce float a, sclk_reduce float b,
                          sclk_reduce float c, sclk_reduce float d) {
  a = a > x ? a : x;
  if (x < b) {
    b = x;
  }
  c = fmaxf(c, -x);
  c = fmaxf(x, c);
  d = fmin(d, x);
}

sclk_kernel void chain(sclk_reduce affine r, sclk_stream affine f) {
  r = compose(r, f);
}

sclk_kernel void centre(sclk_stream int p[2], sclk_reduce int r[2]) {
  for (int i = 0; i < 2; i++)
    r[i] += p[i];
}

sclk_kernel void collect(sclk_stream int x, sclk_accumulate(+) int gain,
                         sclk_accumulate(-) double loss, sclk_accumulate(max) int top,
                         sclk_accumulate(compose) affine path) {
  if (x > 3)
    return;
  gain = x;
  loss = x;
  top = x;
  path = (affine){2, x};
}

static float grouped_sum(size_t rows, size_t n, const float *x) {
  float total = 0;
  for (size_t row = 0; row < rows; row++, x += n) {
    for (size_t start = 0; start < n; start += 4096) {
      size_t length = n - start < 4096 ? n - start : 4096, whole = length / 32 * 32;
      float lanes[32] = {0};
      for (size_t i = 0; i < whole; i++)
        lanes[i % 32] += x[start + i];
      for (int half = 16; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
          lanes[i] += lanes[i + half];
      for (size_t i = whole; i < length; i++)
        lanes[0] += x[start + i];
      total += lanes[0];
    }
  }
  return total;
}

static void grouping(void) {
  static float x[3 * 9001];
  for (int i = 0; i < 3 * 9001; i++)
    x[i] = (float)(i * 7919 % 1009) / 7 - 60;
  static const size_t lengths[] = {0, 1, 31, 32, 33, 100, 4096, 4097, 9001};
  for (int i = 0; i < 9; i++) {
    size_t n = lengths[i];
    float whole = 1, flat = 1, rows[3][1];
    sum(sclk_view(x, 3, n), whole);
    sum(sclk_view(x, n), flat);
    sum(sclk_view(x, 3, n), rows);
    EXPECT(whole == grouped_sum(3, n, x) && flat == grouped_sum(1, n, x) && !signbit(n ? 1 : flat));
    EXPECT(rows[2][0] == grouped_sum(1, n, x + 2 * n));
  }
}

static void operations(void) {
  int product, all, any, parity, least;
  long odd;
  _Bool seen;
  integers(((int[]){6, 7, 14}), product, all, any, parity, odd, least, seen);
  EXPECT(product == 588 && all == 6 && any == 15 && parity == 15 && odd == 1 && least == 6 && seen);

  float r[4], x[100];
  for (int i = 0; i < 100; i++)
    x[i] = i % 3 ? NAN : (float)(i - 60);
  extremes(x, r[0], r[1], r[2], r[3]);
  EXPECT_ITEMS(float, r, 39, -60, 60, -60);
  for (int i = 0; i < 100; i++)
    x[i] = i % 7 == 3 ? -0.0F : 0.0F;
  extremes(x, r[0], r[1], r[2], r[3]);
  EXPECT_ITEMS(float, r, 0.0F, -0.0F, 0.0F, -0.0F);
  extremes(sclk_view(x, hidden(0)), r[0], r[1], r[2], r[3]);
  EXPECT_ITEMS(float, r, -INFINITY, INFINITY, -INFINITY, INFINITY);

  int middle[2];
  centre(((int[3][2]){{1, 2}, {3, 4}, {5, 6}}), middle);
  EXPECT_ITEMS(int, middle, 9, 12);
}

static void functions(void) {
  affine steps[3] = {{2, 1}, {3, 0}, {1, 5}}, r = {0, 0};
  chain(r, steps);
  EXPECT(r.scale == 6 && r.offset == 8);
  EXPECT_FAULT(SCLK_ERROR_EMPTY, "empty stream", chain(r, sclk_view(steps, hidden(0))));
  EXPECT(r.scale == 6);

  int gain = 100, top = 2;
  double loss = 100;
  affine path = {1, 1};
  collect(((int[]){1, 5, 3}), gain, loss, top, path);
  EXPECT(gain == 104 && loss == 96 && top == 3 && path.scale == 4 && path.offset == 9);
  loss = -0.0;
  collect(((int[]){9}), gain, loss, top, path);
  EXPECT(gain == 104 && signbit(loss) && top == 3 && path.offset == 9);
}

static void blocks(void) {
  float x[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}}, columns[1][4], halves[1][2];
  sclk_memstream float one;
  sum(x, columns);
  sum(x, halves);
  sum(x, one);
  EXPECT_ITEMS(float, columns, 6, 8, 10, 12);
  EXPECT_ITEMS(float, halves, 14, 22);
  EXPECT(one == 36);

  int gains[2] = {10, 20}, tops[2] = {0, 0};
  double loss = 0;
  affine paths[2] = {{1, 0}, {1, 0}};
  collect(((int[]){1, 2, 9, 9}), gains, loss, tops, paths);
  EXPECT_ITEMS(int, gains, 13, 20);
  EXPECT_ITEMS(int, paths, 4, 4, 1, 0);
}

int main(void) {
  grouping();
  operations();
  functions();
  blocks();
  return failures;
}

/* The tokens that each operator gives, and the ways in which equations can be written. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2 -g -flto -flto-partition=one" } */

#include "aux/expect.h"

#include <math.h>

enum {
  WIDTH = 3
};
#pragma streamclk clock EVEN "(10)"
#pragma streamclk clock EVERY_FOURTH "EVEN on not EVEN"

sclk_node void sample(sclk_stream int x, sclk_out int a, sclk_out int b, sclk_out int c,
                      sclk_out int d) {
  a = sclk_when(x, "EVERY_FOURTH");
  b = sclk_when(x, "0(1^{WIDTH - 1} 0)");
  c = sclk_when(x, "011(0)");
  d = sclk_when(sclk_when(2 * x, "(110)"), "(01)");
}

sclk_node void delays(int start, sclk_stream int x, sclk_out int a, sclk_out int b, sclk_out int c,
                      sclk_out int d) {
  a = sclk_fby(start, x);
  b = sclk_delay(x, 3, -1);
  c = sclk_fby(10 * x, x);
  d = x + sclk_fby(0, x) + sclk_delay(x, 2, 0) + sclk_delay(x, 0, 5);
}

sclk_kernel void total(sclk_stream int w[3], sclk_out int sum) {
  sum = w[0] + w[1] + w[2];
}

sclk_kernel void spread(int gain, sclk_stream int x, sclk_out int pair[2], sclk_out long odd) {
  pair[0] = x;
  pair[1] = gain * x;
  if (x % 2)
    odd = x;
}

sclk_node void windows(sclk_stream int x, sclk_out int a, sclk_out int b, sclk_out int c,
                       sclk_out int d) {
  total(sclk_window(x, 3, 1), a);
  total(sclk_window(sclk_when(x, "(10)"), 3, 4), b);
  c = sclk_window(x, 4, 2)[3];
  d = sclk_ungroup(sclk_window(x, 3, 3));
}

sclk_node void groups(sclk_stream short x, sclk_out int a, sclk_out float odd, sclk_out int b) {
  int pair[2];
  spread(10, x, pair, odd);
  a = sclk_ungroup(pair);
  int reversed[2] = {pair[1], pair[0]};
  b = sclk_ungroup(reversed);
}

sclk_node void running(sclk_stream int x, sclk_out int sum, sclk_out int ahead, sclk_out int fib) {
  ahead = 2 * sclk_fby(0, sum);
  sum = ahead / 2 + x;
  fib = x * 0 + sclk_fby(1, fib) + sclk_delay(fib, 2, 0);
}

static const int weights[4] = {1, 10, 100, 1000};

sclk_node void unrolled(sclk_stream int x, sclk_out int y, sclk_out int both[2]) {
  int line[4];
  int sum = 0;
  y = sum;
  for (int k = 0; k < 4; k++) {
    int term = weights[k] * line[k];
    sum += term;
    if (k == 0)
      line[k] = x;
    else
      line[k] = sclk_fby(0, line[k - 1]);
  }
  if (x > 2) {
    both[0] = x;
    both[1] = line[x % 4];
  } else {
    both[1] = x;
    both[0] = -1;
  }
}

struct point {
  float x, y;
};

static float norm(struct point p) {
  return sqrtf(p.x * p.x + p.y * p.y);
}

#define LARGER(a, b)                                                                               \
  ({                                                                                               \
    float first = (a), second = (b);                                                               \
    first > second ? first : second;                                                               \
  })

sclk_node void structs(struct point origin, sclk_stream struct point p, sclk_out float step,
                       sclk_out float record, sclk_out long double twice) {
  struct point before = sclk_fby(origin, p);
  step = norm((struct point){p.x - before.x, p.y - before.y});
  record = LARGER(step, sclk_fby(0, record));
  twice = sclk_merge("(10)", 2.0L * step, 0);
}

sclk_node void tables(sclk_stream int x, sclk_out int y, sclk_out int seven) {
  const int cycle[3] = {4, 5, 6};
  y = x + sclk_ungroup(cycle);
  seven = 7;
}

sclk_node void rows(sclk_stream int row[2], sclk_out int y) {
  y = sclk_ungroup(sclk_when(row, "(01)"));
}

sclk_node void ping_pong(sclk_out int x, sclk_out int y) {
  x = sclk_merge("00(10)", sclk_buffer(sclk_when(y, "(01)")) + 1, 100);
  y = sclk_merge("(10)", sclk_buffer(sclk_when(x, "(01)")) + 1, 200);
}

sclk_node void alternate(sclk_out int o) {
  o = sclk_fby(1, sclk_fby(2, o));
}

sclk_node void corners(sclk_stream int x, sclk_out int a, sclk_out int b, sclk_out int c,
                       sclk_out int d) {
  static const int table[2] = {5, 6};
  a = b = table[x % 2];
  if (x != 2) {
    int quotient = 12 / (x - 2);
    c = quotient * quotient;
  } else {
    c = 0;
  }
  int sums[2] = {0, 100};
  for (int i = 0; i < 4; i++) {
    sums[0] += i * x;
    i++;
    sums[1] += i * x;
  }
  d = sclk_ungroup(sclk_delay(sums, 1, 0));
}

sclk_node void same(sclk_stream int a[2], sclk_out int b[2]) {
  b = a;
}

sclk_node void whole_arrays(sclk_stream int x, sclk_out int pairs[2], sclk_out int later[2]) {
  int named[2];
  same(sclk_window(x, 2, 2), named);
  pairs = named;
  later = sclk_delay(pairs, 1, 0);
}

int main(void) {
  int x[8] = {1, 2, 3, 4, 5, 6, 7, 8}, array[8];
  sclk_stream int a[], b[], c[], d[];
  sample(x, a, b, c, d);
  EXPECT_STREAM(int, a, 3, 7);
  EXPECT_STREAM(int, b, 2, 3, 5, 6, 8);
  EXPECT_STREAM(int, c, 2, 3);
  EXPECT_STREAM(int, d, 4, 10, 16);

  delays(9, sclk_slice(x, 0, 3, 1), a, b, c, d);
  EXPECT_STREAM(int, a, 9, 1, 2, 3);
  EXPECT_STREAM(int, b, -1, -1, -1, 1, 2, 3);
  EXPECT_STREAM(int, c, 10, 1, 2, 3);
  EXPECT_STREAM(int, d, 2, 5, 9);

  windows(x, a, b, c, d);
  EXPECT_STREAM(int, a, 6, 9, 12, 15, 18, 21);
  EXPECT_STREAM(int, b, 9);
  EXPECT_STREAM(int, c, 4, 6, 8);
  EXPECT_STREAM(int, d, 1, 2, 3, 4, 5, 6);

  corners(sclk_slice(x, 0, 3, 1), a, b, c, d);
  EXPECT_STREAM(int, a, 6, 5, 6);
  EXPECT_STREAM(int, b, 6, 5, 6);
  EXPECT_STREAM(int, c, 144, 0, 144);
  EXPECT_STREAM(int, d, 0, 0, 2, 104, 4, 108, 6, 112);

  int pairs[2][2], later[3][2];
  whole_arrays(x, pairs, later);
  EXPECT_ITEMS(int, pairs, 1, 2, 3, 4);
  EXPECT_ITEMS(int, later, 0, 0, 1, 2, 3, 4);

  short narrow[3] = {1, 2, 3};
  float odd[3];
  groups(narrow, a, odd, b);
  EXPECT_STREAM(int, a, 1, 10, 2, 20, 3, 30);
  EXPECT_STREAM(int, b, 10, 1, 20, 2, 30, 3);
  EXPECT_TOKENS(odd, 1, 0, 3);

  running(sclk_slice(x, 0, 5, 1), a, b, c);
  EXPECT_STREAM(int, a, 1, 3, 6, 10, 15);
  EXPECT_STREAM(int, b, 0, 2, 6, 12, 20, 30);
  EXPECT_STREAM(int, c, 1, 1, 2, 3, 5);

  int both[4][2];
  unrolled(x, a, both);
  EXPECT_STREAM(int, a, 1, 12, 123, 1234, 2345, 3456, 4567, 5678);
  EXPECT_TOKENS(both[1], -1, 2);
  EXPECT_TOKENS(both[3], 4, 4);

  struct point path[3] = {{4, 5}, {10, 13}, {10, 14}};
  float step[3], record[3];
  long double twice[6];
  structs((struct point){1, 1}, path, step, record, twice);
  EXPECT_TOKENS(step, 5, 10, 1);
  EXPECT_TOKENS(record, 5, 10, 10);
  EXPECT_TOKENS(twice, 10, 0, 20, 0, 2, 0);

  tables(x, a, array);
  EXPECT_STREAM(int, a, 5, 7, 9, 8, 10, 12, 11, 13);
  EXPECT_TOKENS(array, 7, 7, 7, 7, 7, 7, 7, 7);
  rows(both, a);
  EXPECT_STREAM(int, a, -1, 2, 4, 4);
  ping_pong(x, array);
  EXPECT_TOKENS(x, 100, 100, 201, 100, 201, 100);
  EXPECT_TOKENS(array, 101, 200, 101, 200);
  alternate(array);
  EXPECT_TOKENS(array, 1, 2, 1, 2, 1, 2, 1, 2);
  return failures;
}

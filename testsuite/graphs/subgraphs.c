/* Blocks and graphs inside others, and the rules by which names are wired. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */

#include <streamclk.h>

#include "../streams/aux/expect.h"

enum {
  N = 21
};

/* ---- Local names, hiding, and a block that two paths reach */

sclk_block void root(double x, sclk_export double y, sclk_accumulate(+) int visits) {
  double t = x + 1;
  y = t;
  visits = 1;
}

sclk_block sclk_preds(root) void left(double y, sclk_export double a) {
  double t = 2 * y;
  a = t;
}

sclk_block sclk_preds(root) void hides(double x, sclk_export double b) {
  double y = 100 * x;
  b = y;
}

sclk_block sclk_preds(root) void renews(double x, sclk_export double y) {
  y = -x;
}

sclk_block sclk_preds(left, hides, renews) void join(double a, double b, double y,
                                                     sclk_export double sum) {
  sum = a + b + y;
}

sclk_graph(join, left) void diamond(sclk_export double a, sclk_stream double x,
                                    sclk_accumulate(+) int visits, sclk_export double sum);

/* `root` is reached through the graph and directly. */
sclk_block sclk_preds(diamond, root) void beyond(double sum, double y, sclk_out double r) {
  r = sum - y;
}

sclk_graph(beyond) void after_graph(sclk_stream double x, sclk_out double r,
                                    sclk_accumulate(+) int visits);

static void check_wiring(void) {
  double x[N], a[N], sum[N], r[N];
  int visits = 0;
  for (int i = 0; i < N; i++)
    x[i] = i;
  diamond(a, x, visits, sum);
  EXPECT(visits == N);
  after_graph(x, r, visits);
  EXPECT(visits == 2 * N);
  for (int i = 0; i < N; i++)
    EXPECT(a[i] == 2 * i + 2 && sum[i] == 101 * i + 2 && r[i] == 100 * i + 1);
}

/* ---- Nested, and used twice */

sclk_block void dot(const double w[2], const double v[2], sclk_export double d) {
  double s = 0;
  for (int k = 0; k < 2; k++)
    s += w[k] * v[k];
  d = s;
}

sclk_block void turn(const double m[2][2], double v[2], sclk_export double u[2]) {
  for (int k = 0; k < 2; k++)
    dot(m[k], v, u[k]);
}

sclk_graph(turn) static void turned(const double m[2][2], sclk_stream double v[2],
                                    sclk_export double u[2]);

/* Its two results are independent, so one may feed the other. */
sclk_block void both(double p, double q, sclk_export double p2, sclk_out double q2) {
  p2 = 2 * p;
  q2 = 2 * q;
}

sclk_block void tally(int amount, sclk_accumulate(+) int count) {
  count = amount;
}

sclk_graph(tally) void tallied(int amount, sclk_accumulate(+) int count);

sclk_block void bump(sclk_inout double cell) {
  cell += 1;
}

static const double quarter[2][2] = {{0, -1}, {1, 0}};

sclk_block void twice(const double m[2][2], const double *absent, sclk_stream double v[2],
                      sclk_inout double r[4], sclk_accumulate(+) int count) {
  double once[2], again[2], half;
  turned(m, once, again);
  turn(quarter, v, once);
  both(again[0], half, half, r[0]);
  r[1] = again[1] + r[3];
  if (absent)
    dot(absent, v, r[2]);
  if (v[0] < 5) {
    tallied(2.5, count);
    bump(r[3]);
  }
}

sclk_graph(twice) void nested(const double m[2][2], const double *absent, sclk_stream double v[2],
                              sclk_inout double r[4], sclk_accumulate(+) int count);

static void check_nesting(void) {
  const double m[2][2] = {{1, 2}, {3, 4}};
  double v[N][2], r[N][4];
  int count = 0;
  for (int i = 0; i < N; i++) {
    v[i][0] = r[i][2] = r[i][3] = i;
    v[i][1] = 1;
  }
  nested(m, NULL, v, r, count);
  for (int i = 0; i < N; i++) {
    EXPECT(r[i][0] == 4 * (2 * i - 1) && r[i][1] == 5 * i - 3);
    EXPECT(r[i][2] == i && r[i][3] == i + (i < 5));
  }
  EXPECT(count == 10);
}

/* ---- Neighbours, at offsets that the caller gives */

sclk_block void difference(sclk_stream int u, int reach, sclk_export int d) {
  d = sclk_at(u, reach) - u;
}

sclk_block void curve(sclk_stream int field, sclk_out int r) {
  int ahead, behind, far;
  difference(field, 1, ahead);
  difference(field, -1, behind);
  difference(field, 3, far); /* unused, but it widens the margin */
  r = ahead + behind;
  for (int k = -2; k < 0; k++)
    if (k > 0)
      r = sclk_at(field, k); /* and so does this */
}

sclk_graph(curve) void curved(sclk_stream int field, sclk_out int r);

static void check_neighbours(void) {
  int u[N], r[N] = {0};
  for (int i = 0; i < N; i++)
    u[i] = i * i;
  curved(u, r);
  for (int i = 0; i < N; i++)
    EXPECT(r[i] == (i >= 2 && i < N - 3 ? 2 : 0));
}

int main(void) {
  check_wiring();
  check_nesting();
  check_neighbours();
  return failures;
}

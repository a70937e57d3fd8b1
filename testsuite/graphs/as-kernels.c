/* A graph does all that a kernel does. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */

#include "../streams/aux/expect.h"

enum {
  N = 37
};

sclk_block void place(sclk_export double noise) {
  noise = sclk_random(7, 1) + sclk_index(0) * 100 + sclk_index(1);
}

sclk_block sclk_preds(place) void shift(double noise, sclk_stream double f[2], sclk_out double r) {
  r = sclk_at(f, 0, -1)[1] + noise;
}

sclk_graph(shift) static void noisy(sclk_stream double f[2], sclk_out double r);

static sclk_kernel void the_same(sclk_stream double f[2], sclk_out double r) {
  r = sclk_at(f, 0, -1)[1] + (sclk_random(7, 1) + sclk_index(0) * 100 + sclk_index(1));
}

static sclk_kernel void negate(sclk_stream double x, sclk_out double r) {
  r = -x;
}

static void check_views_and_fusion(void) {
  static double f[2][3][N], got[3][2 * N], want[3][N];
  for (int i = 0; i < 2 * 3 * N; i++)
    f[i / N / 3][i / N % 3][i % N] = i;
  sclk_stream double t[];
  noisy(sclk_bounded(sclk_soa(f), SCLK_MIRROR), t); /* { dg-optimized "'noisy'.*'negate' fused" } */
  negate(t, sclk_slice(got, 0, 3, 1, 0, 2 * N, 2));
  fflush(stdout);
  the_same(sclk_bounded(sclk_soa(f), SCLK_MIRROR), want);
  for (int i = 0; i < 3 * N; i++)
    EXPECT(got[i / N][i % N * 2] == -want[i / N][i % N]);
}

sclk_block void limit(int most, int x, sclk_export int y) {
  if (x > most)
    y = most;
  else
    y = x;
}

sclk_graph(limit) static void limited(int most, sclk_stream int x, sclk_export int y);

static sclk_node void running(int most, sclk_stream int x, sclk_out int total) {
  limited(most, x + sclk_fby(0, total), total);
}

static void check_node(void) {
  int x[5] = {1, 2, 3, -4, 9}, total[5];
  running(5, x, total);
  EXPECT_ITEMS(int, total, 1, 3, 5, 1, 5);
}

sclk_block void diffuse(sclk_stream double u, sclk_out double v) {
  double left = sclk_at(u, -1), right = sclk_at(u, 1);
  if (u > 0.25)
    v = (left + right) / 2;
  else
    v = u + (left - right) / 4;
}

sclk_graph(diffuse) static void step(sclk_stream double u, sclk_out double v);

__attribute__((noinline)) static void advance(int steps, int n, double u[2][n]) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) /* { dg-optimized "rebuilt" } */
    step(u[t % 2], u[(t + 1) % 2]);
}

static void check_time_loop(void) {
  static double got[2][100 * N], want[2][100 * N];
  for (int i = 0; i < 100 * N; i++)
    got[0][i] = want[0][i] = i % 7 / 8.0;
  advance(hidden(20), hidden(100 * N), got);
  for (int t = 0; t < 20; t++)
    step(want[t % 2], want[(t + 1) % 2]);
  EXPECT(memcmp(got, want, sizeof got) == 0);
}

int main(void) {
  check_views_and_fusion();
  check_node();
  check_time_loop();
  return failures;
}

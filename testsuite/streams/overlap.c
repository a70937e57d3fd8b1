/* A call acts as if it read all its inputs first, whatever they share with its outputs. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */
#include "aux/expect.h"

enum {
  N = 3000
};

sclk_kernel void next(sclk_stream int x, sclk_out int r) {
  r = x + 1;
}

sclk_kernel void clear_then_copy(sclk_stream int x, sclk_out int r) {
  r = 0;
  r += x;
}

sclk_kernel void behind(sclk_stream int x, sclk_out int r) {
  r = sclk_at(x, -1);
}

sclk_kernel void pick(const int *table, sclk_stream int i, sclk_out int r) {
  r = table[i];
}

sclk_kernel void total(sclk_stream int x, sclk_reduce int sum) {
  sum += x;
}

static int a[N + 1], order[N];

static void reset(void) {
  for (int i = 0; i <= N; i++)
    a[i] = i;
}

/* Whether a[i] is start + step * i, from FIRST up to END. */
static int runs(int first, int end, int start, int step) {
  int all = 1;
  for (int i = first; i < end; i++)
    all &= a[i] == start + step * i;
  reset();
  return all;
}

static __attribute__((noipa)) void chain(int n, int x[n], int y[n]) {
  sclk_stream int t[];
  next(x, t);
  clear_then_copy(t, y);
}

static __attribute__((noipa)) void look_up(const int *table, int n, int y[n]) {
  sclk_stream int t[];
  pick(table, sclk_view(order, n), t);
  next(t, y);
}

int main(void) {
  reset();
  next(sclk_view(a, N), sclk_view(a + 1, N));
  EXPECT(runs(1, N + 1, 0, 1));
  clear_then_copy(a, a);
  EXPECT(runs(0, N, 0, 1));
  behind(a, a);
  EXPECT(runs(1, N + 1, -1, 1));
  sclk_copy(sclk_strided(a + N, N + 1, -1), a);
  EXPECT(runs(0, N + 1, N, -1));
  chain(N, a, a);
  EXPECT(runs(0, N, 1, 1));
  chain(N, a, a + 1);
  EXPECT(runs(1, N + 1, 0, 1));

  for (int i = 0; i < N; i++)
    order[i] = N - 1 - i;
  pick(a, order, sclk_view(a, N));
  EXPECT(runs(0, N, N - 1, -1));
  look_up(a, N, a + 1);
  EXPECT(runs(1, N + 1, N + 1, -1));

  sclk_stream int t[];
  next(a, t);
  behind(t, a);
  EXPECT(runs(1, N + 1, 0, 1));
  next(a, t);
  a[5] = -1;
  next(t, a);
  EXPECT(runs(0, N + 1, 2, 1));
  total(a, a[7]);
  next(a, t);
  next(t, a);
  EXPECT(a[7] == N * (N + 1) / 2 + 2);
  return failures;
}

/* Ring buffers, delays and arrays of run-time size inside the loops all run in vectors. */
/* { dg-do run } */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler-times {streamclk: rebuilt[^\n]*vectors of} 9 } } */
/* { dg-final { same-bits } } */
#include "testsuite/lib/bits.h"

enum {
  SIZE = 700,
  RING = 128
};

static float in[SIZE + RING], out[SIZE];
static float *sums = out;

#define APART __attribute__((noipa)) static

APART int by_remainder(int n, int at, int length, const float *ring, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    y[i] += ring[at];
    at = (at + 1) % length;
  }
  return at;
}

APART unsigned by_mask(int n, unsigned at, unsigned mask, const float *ring, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    y[i] += ring[at];
    at = (at + 1) & mask;
  }
  return at;
}

APART size_t by_test(int n, size_t at, size_t length, const float *ring, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    y[i] += ring[at];
    if (++at >= length)
      at = 0;
  }
  return at;
}

APART int by_choice(int n, int at, int last, const float *ring, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    y[i] += ring[at];
    at = at + 1 > last ? 0 : at + 1;
  }
  return at;
}

APART void filter_backwards(int n, unsigned at, int taps, const float *ring, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int k = 0; k < taps; k++)
      y[i] += ring[k] * ring[(at + (unsigned)i - (unsigned)k) % RING];
}

APART float delay_twice(int n, float older, float old, const float *x, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    float now = 2 * x[i];
    y[i] = now + 0.3F * old - older;
    older = old;
    old = now;
  }
  return older - old;
}

APART int count_crossings(int n, const float *x) {
  int count = 0;
  float previous = 1;
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    count += (x[i] < 0) != (previous < 0);
    previous = x[i];
  }
  return count;
}

/* What was loaded is gone by the next iteration. */
APART void delay_in_place(int n, float *x) {
  float previous = 0;
#pragma streamclk kernel vectorize(off)
  for (int i = 0; i < n; i++) {
    float now = x[i];
    x[i] = now - previous;
    previous = now;
  }
}

APART void difference_rows(int n, int m, const float *x, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    float row[m + 1];
    for (int j = 0; j <= m; j++)
      row[j] = x[i * m + j] * 3;
    for (int j = 0; j < m; j++)
      y[i * m + j] += row[j + 1] - row[j];
  }
}

/* Only the clause, which names a pointer in memory, allows vectors. */
APART void count_into_global(int n) {
#pragma streamclk kernel reduction(+ : sums)
  for (int i = 0; i < n; i++)
    sums[0] += (float)(int)(in[i] * 8);
}

/* Some positions start outside their rings, and some masks are no run of ones. */
static void go_round(int n, int at, int length) {
  printf("%d ", by_remainder(n, at, length, in, out));
  printf("%u ", by_mask(n, (unsigned)at, (unsigned)length - 1, in, out));
  printf("%zu ", by_test(n, (size_t)at, (size_t)length, in, out));
  printf("%d ", by_choice(n, at, length - 1, in, out));
  filter_backwards(n, (unsigned)at, length / 3, in, out);
  print_hash("rings", out, sizeof out);
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 37, SIZE};
  static const int lengths[] = {1, 3, 33, 64, 100, RING};
  fill_floats(in, SIZE + RING, 1);
  for (int s = 0; s < 5; s++) {
    int n = sizes[s];
    for (int l = 0; l < 6; l++)
      for (int at = 0; at < RING; at += 32)
        go_round(n, at, lengths[l]);
    printf("%a %d ", delay_twice(n, 5, 7, in, out), count_crossings(n, in));
    delay_twice(n - 1, 5, 7, out + 1, out);
    delay_in_place(n, out);
    difference_rows(n / 37, 37, in, out);
    out[0] = 0;
    count_into_global(n);
    print_hash("delays", out, sizeof out);
  }
  return 0;
}

/* Scaled subscripts, sliding windows, flags and swapped tables of rows all run rebuilt. */
/* { dg-do run } */
/* { dg-plugin-args "force trace" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler-times {streamclk: rebuilt[^\n]*vectors of} 7 } } */
/* { dg-final { scan-stderr-not "because" } } */
/* { dg-final { same-bits } } */
#include "testsuite/lib/bits.h"

enum {
  SIDE = 67,
  SIZE = 2 * SIDE * SIDE
};

#define APART __attribute__((noipa)) static

APART void resample(int n, unsigned step, const float *x, float *y) {
  unsigned position = 0;
#pragma streamclk kernel
  for (int i = 0; i < n; i++, position += step)
    y[i] += x[position >> 16];
}

APART void oscillate(int n, uint32_t phase, uint32_t step, const float *table, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++, phase += step)
    y[i] += table[phase >> 22];
}

APART void scale_mirrored(int n, int from, const float *x, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i * n + j] += x[i * from / n * from + from - 1 - j * from / n];
}

APART void add_windows(int frames, int hop, const float *x, float *y) {
#pragma streamclk kernel
  for (int f = 0; f < frames; f++)
    for (int j = 0; j < 2 * hop; j++)
      y[f * hop + j] += x[f * 2 * hop + j];
}

APART int clip(int n, int clipped, float limit, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float value = y[i * n + j];
      if (value > limit) {
        value = limit;
        clipped = 7;
      } else if (value < -limit) {
        value = -limit;
        clipped = 7;
      }
      y[i * n + j] = value;
    }
  return clipped;
}

/* The flag is also read, so the iterations keep their order. */
APART int from_first_peak(int n, const float *x, float *y) {
  int seen = -1;
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    y[i + n] = 2 * x[i];
    y[i] += (float)seen;
    if (x[i] > 0.9F)
      seen = 3;
  }
  return seen;
}

APART void smooth_rows(int steps, int n, float **a, float **b) {
#pragma streamclk kernel
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    float **spare = a;
    a = b;
    b = spare;
  }
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 19, SIDE};
  static float x[SIZE], y[SIZE];
  float *rows[2 * SIDE];
  fill_floats(x, SIZE, 1);
  for (int i = 0; i < 2 * SIDE; i++)
    rows[i] = &y[(size_t)(i * 5 % (2 * SIDE)) * SIDE];
  for (int s = 0; s < 5; s++) {
    int n = sizes[s];
    resample(n * n, 60000, x, y);
    oscillate(n * n, 5, 42852281, x, y);
    scale_mirrored(n, 50, x, y);
    add_windows(n, n, x, y);
    printf("%d %d ", clip(n, 2, 1.5F, y), clip(n, 2, 1.5F, y));
    printf("%d ", from_first_peak(n, x, y));
    smooth_rows(s, n, rows, rows + SIDE);
    print_hash("results", y, sizeof y);
  }
  return 0;
}

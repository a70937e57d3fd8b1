/* Reversed, interleaved, strided, indirect and transposed accesses. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

typedef struct {
  float x, y, z;
} point;

KERNEL reverse(int n, const float *a, float *b, double *c) {
  for (int j = 0; j < n; j++) {
    b[j] = a[n - 1 - j] * 2;
    c[n - 1 - j] = a[j];
  }
}

KERNEL multiply_pairs(int n, const double *a, const double *b, double *c) {
  for (int j = 0; j < n; j++) {
    c[2 * j] = a[2 * j] * b[2 * j] + a[2 * j + 1] * b[2 * j + 1];
    c[2 * j + 1] = a[2 * j + 1] * b[2 * j] + a[2 * j] * b[2 * j + 1];
  }
}

KERNEL turn(int n, point *p) {
  for (int j = 0; j < n; j++)
    p[j] = (point){p[j].y, p[j].z + 1, p[j].x};
}

KERNEL lift(int n, const float *a, point *p) {
  for (int j = 0; j < n; j++)
    p[j].y += a[j];
}

KERNEL decimate(int n, int taps, const float *h, const float *x, float *y) {
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += h[k] * x[4 * j + k];
    y[j] = sum;
  }
}

KERNEL look_up(int n, const unsigned char *index, const float *table, float *b) {
  for (int j = 0; j < n; j++)
    b[j] = b[j] * b[j] + table[index[j]] * 0.5F;
}

KERNEL rows_times_vector(int n, int m, const double *a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      y[i] += a[i * m + k] * x[k];
}

KERNEL transpose(int n, int m, const float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}

static void run(int n) {
  size_t size = (size_t)n;
  size_t m = size % 23 + 1;
  reverse(n, fenced_floats(size), fenced_floats(size), fenced_doubles(size));
  multiply_pairs(n, fenced_doubles(2 * size), fenced_doubles(2 * size), fenced_doubles(2 * size));
  turn(n, fenced_floats(3 * size));
  lift(n, fenced_floats(size), fenced_floats(3 * size));
  decimate(n, (int)m, fenced_floats(m), fenced_floats(n ? 4 * size - 4 + m : 0),
           fenced_floats(size));
  look_up(n, fenced_bytes(size), fenced_floats(256), fenced_floats(size));
  rows_times_vector(n, (int)m, fenced_doubles(size * m), fenced_doubles(m), fenced_doubles(size));
  transpose(n, (int)m, fenced_floats(size * m), fenced_floats(size * m));
}

/* { dg-final { scan-compiler-times "vectors of" 8 } } */
/* { dg-final { same-bits  } } */

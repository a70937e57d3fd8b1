/* Every way to lay out and reach data is rebuilt, and runs the new code. */
/* { dg-do run } */
/* { dg-options "-U_FORTIFY_SOURCE" } */
/* { dg-plugin-args "force trace isa=none" } */

#include "testsuite/loops/aux/drive.h"

#include <string.h>

NEST(three_flat_dimensions, float) {
  int depth = n / 8, ld = m / 2 + 1;
#pragma streamclk kernel
  for (int k = 0; k < m / 2; k++)
    for (int i = 0; i < depth; i++)
      for (int j = 0; j < 5; j++)
        a[(i * 5 + j) * ld + k] += b[j * ld + k];
}

NEST(local_variable_length_array, double) {
  double copy[n + 1][m + 1];
#pragma streamclk kernel
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        copy[i][j] = a[i * m + j];
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        a[i * m + j] = copy[n - 1 - i][j];
  }
}

struct point {
  float x, y;
  int tag;
};

static struct point midpoint(struct point p, struct point q) {
  return (struct point){(p.x + q.x) / 2, (p.y + q.y) / 2, p.tag};
}

NEST(structs_by_value, float) {
  struct point from[140], to[140];
  memcpy(from, a, (n + 1) * sizeof *from);
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    to[i] = midpoint(from[i], from[i + 1]);
  memcpy(b, to, n * sizeof *to);
}

struct image {
  int pitch;
  float *red, *green;
};

__attribute__((noinline)) static float *pixel(const struct image *image, float *plane, int y,
                                              int x) {
  return &plane[y * image->pitch + x];
}

NEST(struct_of_arrays_and_accessor, float) {
  struct image image = {m + 1, a, b};
#pragma streamclk kernel
  for (int x = 0; x < m; x++)
    for (int y = 0; y < n; y++)
      *pixel(&image, image.red, y, x) -= *pixel(&image, image.green, y, x);
}

NEST(local_array, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    double moments[3] = {0};
    for (int j = 0; j < m; j++)
      for (int k = 0; k < 3; k++)
        moments[k] += a[i * m + j] * b[k];
    c[i] = moments[0] + moments[1] * moments[2];
  }
}

NEST(rotating_buffers, double) {
#pragma streamclk kernel
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n; i++)
      c[i] = 0.5 * b[i] + 0.25 * (b[i - 1] + b[i + 1]) - 0.125 * a[i];
    double *oldest = a;
    a = b;
    b = c;
    c = oldest;
  }
  a[0] = 1;
}

NEST(buffers_by_parity, float) {
#pragma streamclk kernel
  for (int t = 0; t < m; t++)
    for (int i = 0; i < n; i++)
      a[(t + 1) % 2 * n + i] =
          (a[t % 2 * n + (i ? i - 1 : n - 1)] + a[t % 2 * n + (i + 1) % n]) / 2;
}

NEST(indirect_reads_and_updates, int) {
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++)
    c[a[i] & 7] += b[a[i + 1] & 15];
}

NEST(rows_copied_and_cleared, double) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    memcpy(a + i * m, b + i * m, m * sizeof *a);
    memset(c + i * m, 0, m * sizeof *c);
  }
}

static const float weights[] = {0.25f, 0.5f, 0.125f};

NEST(constant_table, float) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++)
      b[i] += weights[k] * a[i + k];
}

int main(void) {
  DRIVE_FLOATS(three_flat_dimensions);
  DRIVE_DOUBLES(local_variable_length_array);
  DRIVE_FLOATS(structs_by_value);
  DRIVE_FLOATS(struct_of_arrays_and_accessor);
  DRIVE_DOUBLES(local_array);
  DRIVE_DOUBLES(rotating_buffers);
  DRIVE_FLOATS(buffers_by_parity);
  DRIVE_INTS(indirect_reads_and_updates);
  DRIVE_DOUBLES(rows_copied_and_cleared);
  DRIVE_FLOATS(constant_table);
}

/* { dg-final { scan-stderr-not "runs: 0 rebuilt" } } */
/* { dg-final { same-bits } } */

/* Bytes and shorts get as many lanes as exact arithmetic allows; mixed widths convert. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
#include "testsuite/vector/aux/fenced.h"

KERNEL mix(int n, const uint8_t *a, uint8_t *b) {
  for (int j = 0; j < n; j++)
    b[j] = (uint8_t)((a[j] + b[j]) ^ (a[j] > b[j] ? a[j] : b[j]));
}

KERNEL sharpen(int n, const uint8_t *a, uint8_t *b) {
  for (int j = 1; j < n - 1; j++) {
    int value = (6 * a[j] - a[j - 1] - a[j + 1] + 2) / 4;
    b[j] = (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value);
  }
}

KERNEL to_grey(int n, const uint8_t *rgb, uint8_t *grey) {
  for (int j = 0; j < n; j++)
    grey[j] = (uint8_t)((77 * rgb[3 * j] + 150 * rgb[3 * j + 1] + 29 * rgb[3 * j + 2]) >> 8);
}

KERNEL amplify(int n, int gain, const int16_t *a, int16_t *b) {
  for (int j = 0; j < n; j++) {
    int value = a[j] * gain >> 6;
    b[j] = (int16_t)(value > INT16_MAX ? INT16_MAX : value < INT16_MIN ? INT16_MIN : value);
  }
}

KERNEL through_floats(int n, const uint8_t *a, uint8_t *b, double *c) {
  for (int j = 0; j < n; j++) {
    b[j] = (uint8_t)((float)a[j] * 0.7F);
    c[j] = (double)(float)(c[j] * a[j]);
  }
}

KERNEL scramble(int n, const uint32_t *a, uint64_t *b, float *c) {
  for (int j = 0; j < n; j++) {
    b[j] = (b[j] * a[j] ^ b[j] >> (a[j] & 31)) + 1;
    c[j] = (float)a[j];
  }
}

static void run(int n) {
  size_t size = (size_t)n;
  mix(n, fenced_bytes(size), fenced_bytes(size));
  sharpen(n, fenced_bytes(size), fenced_bytes(size));
  to_grey(n, fenced_bytes(3 * size), fenced_bytes(size));
  amplify(n, 100, fenced_bytes(2 * size), fenced_bytes(2 * size));
  through_floats(n, fenced_bytes(size), fenced_bytes(size), fenced_doubles(size));
  scramble(n, fenced_bytes(4 * size), fenced_bytes(8 * size), fenced_floats(size));
}

/* { dg-final { scan-compiler-times "vectors of" 6 } } */
/* { dg-final { same-bits  } } */

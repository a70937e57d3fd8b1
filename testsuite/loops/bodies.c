/* Every kind of loop body is rebuilt, and runs the new code. */
/* { dg-do run } */
/* { dg-plugin-args "force trace isa=none" } */

#include "testsuite/loops/aux/drive.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>

NEST(branches_that_share_a_join, float) {
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++) {
    float x = a[i];
    if (x > 0.5f || (b[i] < 0 && c[i] > x))
      x *= 2;
    else if (isunordered(x, b[i]) || islessgreater(x, c[i]))
      b[i] = x;
    a[i] = x > 0 ? x : -c[i];
  }
}

NEST(switch_statement, int) {
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++)
    switch (a[i] & 15) {
    case 0:
      b[i]++;
      /* fall through */
    case 1:
    case 9:
      c[i] = b[i];
      break;
    case 3 ... 6:
      continue;
    default:
      b[i] = -b[i];
    }
}

NEST(values_used_afterwards, double) {
  double last = -1, before = -2, sum = 0;
  bool negative = false;
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    double swapped = last;
    last = before + a[i];
    before = swapped;
    sum += a[i];
    negative |= a[i] < -0.9;
  }
  c[0] = last, c[1] = before, c[2] = sum, c[3] = negative;
}

__attribute__((const, noipa)) static double opaque_square(double x) {
  return x * x;
}

static double horner(const double *coefficients, double x) {
  double result = 0;
  for (int k = 0; k < 4; k++)
    result = result * x + coefficients[k];
  return result;
}

NEST(functions, double) {
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++)
    c[i] = exp(a[i]) + sqrt(fabs(a[i])) + fma(a[i], b[i], 1) + floor(9 * a[i]) + horner(b, a[i]) +
           opaque_square(b[i]) + (double)lrint(100 * b[i]);
}

NEST(complex_numbers, double) {
  double complex *x = (double complex *)a, *y = (double complex *)b, total = n * I;
#pragma streamclk kernel
  for (int i = 0; i < n * m / 2; i++) {
    y[i] = x[i] * conj(y[i]) + cabs(x[i]) / y[i];
    total += y[i];
  }
  c[0] = creal(total), c[1] = cimag(total);
}

/* The plain formula gives two NaNs here, and C an infinity. */
NEST(complex_infinities, float) {
  float complex *x = (float complex *)a;
  x[0] = CMPLXF(INFINITY, NAN);
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    c[i] = isinf(crealf(x[i] * x[i + 1])) ? 1 : 0;
}

NEST(long_doubles, double) {
  long double sum = 0.1L;
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    sum += a[i] * 3.3L;
    b[i] = sum < 0 ? (double)-sum : (double)sqrtl(sum);
  }
  c[0] = (double)sum;
}

NEST(narrow_integers_and_bits, int) {
  unsigned char *bytes = (unsigned char *)c;
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++) {
    unsigned word = (unsigned)a[i];
    int sum = (signed char)a[i] * 3 + abs(b[i]);
    bytes[i] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
    b[i] = (int)((word << 5 | word >> 27) + __builtin_popcount(word) + (word >> (b[i] & 7L)));
  }
}

NEST(punned_through_a_union, int) {
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++) {
    union {
      int whole;
      float real;
      short halves[2];
    } bits = {a[i] & 0xffff};
    bits.halves[1] ^= 0x3f80;
    b[i] = (int)(bits.real * 1000) + bits.halves[0];
  }
}

NEST(reductions, int) {
  int sum = 3, least = 50;
#pragma streamclk kernel reduction(+ : sum, c) reduction(min : least)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      sum += a[i * m + j];
      least = a[i * m + j] < least ? a[i * m + j] : least;
      c[i] += a[i * m + j];
    }
  b[0] = sum, b[1] = least;
}

int main(void) {
  DRIVE_FLOATS(branches_that_share_a_join);
  DRIVE_INTS(switch_statement);
  DRIVE_DOUBLES(values_used_afterwards);
  DRIVE_DOUBLES(functions);
  DRIVE_DOUBLES(complex_numbers);
  DRIVE_FLOATS(complex_infinities);
  DRIVE_DOUBLES(long_doubles);
  DRIVE_INTS(narrow_integers_and_bits);
  DRIVE_INTS(punned_through_a_union);
  DRIVE_INTS(reductions);
}

/* { dg-final { scan-stderr-not "runs: 0 rebuilt" } } */
/* { dg-final { same-bits } } */

/* A file that knows nothing of shared streams. */
#include "testsuite/shared/aux/unaware.h"

sclk_kernel void halve(sclk_stream double x, sclk_out double r) {
  r = x / 2;
}

static sclk_kernel void add(sclk_stream double x, sclk_reduce double sum) {
  sum += x;
}

double halve_and_add(sclk_stream double t[]) {
  double sum;
  halve(t, t);
  add(t, sum);
  return sum;
}

/* Marked regions that hold calls are rebuilt whole, and keep the bits of the plain calls. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force trace isa=none" } */

#include "testsuite/loops/aux/drive.h"

#include <streamclk.h>

static const double weights[4] = {0.5, 0.25, -0.125, 2};

sclk_kernel void relax(sclk_stream double u, sclk_out double v) {
  v = 0.25 * (sclk_at(u, -1, 0) + sclk_at(u, 0, -1) + sclk_at(u, 0, 1) + sclk_at(u, 1, 0));
}

sclk_kernel void blend(double k, sclk_stream double x, sclk_inout double y) {
  y = k * x + weights[sclk_index(1) % 4] * y;
}

sclk_kernel void twice(sclk_stream double x, sclk_out double y) {
  y = 2 * x;
}

sclk_kernel void peak(sclk_stream double x, sclk_reduce double top) {
  top = top > x ? top : x;
}

NEST(there_and_back, double) {
  (void)c;
#pragma streamclk kernel tile(4, 8, 16)
  for (int t = 0; t < 5; t++) { /* { dg-optimized "rebuilt: order .*tiles t:4" } */
    relax(sclk_view(a, n, m), sclk_view(b, n, m));
    relax(sclk_view(b, n, m), sclk_view(a, n, m));
  }
}

NEST(swapped, double) {
  const double outside = 1.5;
  double *now = a, *next = b;
#pragma streamclk kernel
  for (int t = 0; t < n % 6; t++) { /* { dg-optimized "rebuilt: order .*tiles t:" } */
    relax(sclk_bounded(sclk_view(now, n, m), SCLK_EDGE, SCLK_CONSTANT, &outside),
          sclk_view(next, n, m));
    double *spare = now;
    now = next;
    next = spare;
  }
  c[0] = now == a;
}

NEST(by_parity, double) {
  (void)c;
  double *grids[2] = {a, b};
#pragma streamclk kernel
  for (int t = 0; t < n % 6; t++) /* { dg-optimized "rebuilt: order" } */
    relax(sclk_view(grids[t % 2], n, m), sclk_view(grids[(t + 1) % 2], n, m));
}

NEST(connected, double) {
  (void)c;
#pragma streamclk kernel
  for (int t = 0; t < 3; t++) { /* { dg-optimized "rebuilt: order" } */
    sclk_stream double smooth[];
    relax(sclk_bounded(sclk_view(a, n, m), SCLK_MIRROR), smooth);
    sclk_stream double smoother[];
    relax(smooth, smoother);
    blend(t, smoother, sclk_view(b, n, m));
    sclk_copy(sclk_view(a, n, m), sclk_view(b, n, m));
  }
}

NEST(between, double) {
  sclk_stream double doubled[];
#pragma streamclk kernel
  for (int t = 0; t < n; t++) { /* { dg-optimized "rebuilt: order" } */
    twice(sclk_view(a + t * m, m), doubled);
    for (int j = 0; j < m; j++)
      a[t * m + j] = t - j;
    double top;
    peak(doubled, top);
    if (t % 3 != 0)
      twice(doubled, sclk_view(b + t * m, m));
    c[t] = top;
  }
}

static void count_fault(const sclk_error *error, void *faults) {
  printf("fault on line %d\n", error->line);
  ++*(int *)faults;
}

/* The last steps' slices lie outside their array, and only those calls must have no effect. */
NEST(faulting, double) {
  (void)c;
#pragma streamclk kernel
  for (int t = 0; t < 20; t++) /* { dg-optimized "rebuilt: order" } */
    twice(sclk_slice(sclk_view(a, n), t, t + m, 1), sclk_view(b, m));
}

NEST(block, double) {
#pragma streamclk kernel
  {
    relax(sclk_view(a, n, m), sclk_view(b, n, m)); /* { dg-optimized "rebuilt: order .*tiles" } */
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += b[i * m + j];
    relax(sclk_view(c, n, m), sclk_view(a, n, m));
  }
}

#define DRIVE_BOTH(name)                                                                           \
  DRIVE_DOUBLES(name);                                                                             \
  DRIVE(name, double, fill_doubles, OVERLAPPING)

int main(void) {
  int faults = 0;
  sclk_set_error_handler(count_fault, &faults);
  DRIVE_BOTH(there_and_back);
  DRIVE_BOTH(swapped);
  DRIVE_BOTH(by_parity);
  DRIVE_BOTH(connected);
  DRIVE_BOTH(between);
  DRIVE_BOTH(block);
  if (faults != 0)
    return 1;
  DRIVE_BOTH(faulting);
  return faults == 0;
}

/* { dg-final { scan-stderr {c:31: streamclk: runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {c:41: streamclk: runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {c:55: streamclk: runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {c:62: streamclk: runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {c:75: streamclk: runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {c:96: streamclk: runs: [1-9][0-9]* rebuilt} } } */
/* { dg-final { scan-stderr {c:96: streamclk: +[0-9]+ because a slice lies outside} } } */
/* { dg-final { same-bits } } */

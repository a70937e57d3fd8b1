/* Batches become vector loops, and give the bits of the plain form at every length. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized-missed" } */
/* { dg-final { same-bits } } */
/* { dg-final { scan-compiler {rebuilt: batches of dot in node 'filters'[^\n]*vectors of} } } */
/* { dg-final { scan-compiler {rebuilt: batches of phases in node 'filters'[^\n]*vectors of} } } */
/* { dg-final { scan-compiler {rebuilt: batches of rotate in node 'mixer'[^\n]*vectors of} } } */
/* { dg-final { scan-compiler {rebuilt: batches of sclk_merge in node 'mixer'[^\n]*vectors of} } } */
/* { dg-final { scan-compiler-times "left as written: a feedback loop runs token by token" 1 } } */

#include "aux/expect.h"
#include "testsuite/lib/bits.h"

#include <streamclk.h>

static sclk_kernel void dot(const float *h, sclk_stream float w[19], sclk_out float y) {
  y = 0;
  for (int k = 0; k < 19; k++)
    y += h[k] * w[k];
}

/* The last item is never assigned, so it stays zero. */
static sclk_kernel void phases(const float *h, sclk_stream float w[11], sclk_out float y[4]) {
  for (int p = 0; p < 3; p++)
    for (int k = 0; k < 9; k++)
      y[p] += h[9 * p + k] * w[p + k];
}

static sclk_node void filters(const float *h, sclk_stream float x, sclk_out float smooth,
                              sclk_out float resampled) {
  float sparse, groups[4];
  dot(h, sclk_window(x, 19, 4), sparse);
  smooth = 0.25f * sparse + 0.75f * sclk_fby(0, smooth);
  phases(h, sclk_window(x, 11, 3), groups);
  resampled = sclk_ungroup(groups);
}

struct pair {
  float re, im;
};

static sclk_kernel void rotate(const float *h, sclk_stream struct pair w[8],
                               sclk_out struct pair y) {
  float re = 0, im = 0;
  for (int k = 0; k < 8; k++) {
    re += h[k] * w[k].re;
    im -= h[k] * w[k].im;
  }
  y = (struct pair){im, re};
}

static sclk_node void mixer(const float *h, sclk_stream struct pair x, sclk_out float y) {
  struct pair turned;
  rotate(h, sclk_window(x, 8, 1), turned);
  y = sclk_merge("1(110)", turned.re, 0.5f);
}

enum {
  LONGEST = 20011
};

static float taps[27], samples[LONGEST], first[2 * LONGEST], second[2 * LONGEST];
static struct pair pairs[LONGEST];

int main(void) {
  fill_floats(taps, LENGTH(taps), 1);
  fill_floats(samples, LONGEST, 2);
  fill_floats(&pairs[0].re, 2 * LONGEST, 3);
  size_t lengths[] = {0, 1, 11, 19, 23, 100, 1555, 2067, LONGEST};
  for (size_t i = 0; i < LENGTH(lengths); i++) {
    sclk_stream float a[], b[];
    filters(taps, sclk_view(samples, lengths[i]), a, b);
    sclk_copy(sclk_view(first, sclk_count(a)), a);
    sclk_copy(sclk_view(second, sclk_count(b)), b);
    EXPECT(sclk_count(b) == (lengths[i] < 11 ? 0 : 4 * ((lengths[i] - 11) / 3 + 1)));
    EXPECT(second[3] == 0);
    print_hash("smooth", first, sizeof first);
    print_hash("resampled", second, sizeof second);
    mixer(taps, sclk_view(pairs, lengths[i]), a);
    sclk_copy(sclk_view(first, sclk_count(a)), a);
    print_hash("mixed", first, sizeof first);
  }
  return failures;
}

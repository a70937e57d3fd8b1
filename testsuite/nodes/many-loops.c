/* Loops that differ only in their numbers are all vector code, and `trace` counts their runs. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized-missed" } */
/* { dg-plugin-args "trace" } */
/* { dg-final { same-bits } } */
/* { dg-final { scan-compiler-times {rebuilt: batches of dot in node 'bank'[^\n]*vectors of} 40 } } */
/* { dg-final { scan-compiler-not "left as written" } } */
/* { dg-final { scan-stderr {many-loops.c:26: streamclk: runs: [1-9][0-9]* rebuilt, 0 as written} } } */

#include "aux/expect.h"
#include "testsuite/lib/bits.h"

#include <streamclk.h>

static sclk_kernel void dot(const float *h, sclk_stream float w[9], sclk_out float y) {
  y = 0;
  for (int k = 0; k < 9; k++)
    y += h[k] * w[k];
}

static sclk_node void bank(const float *h, sclk_stream float x, sclk_out float y,
                           sclk_out unsigned z) {
  float bands[40], levels[41];
  unsigned codes[41];
  for (int i = 0; i < 40; i++) {
    dot(h + 9 * i, sclk_window(x, 9, 2), bands[i]);
    levels[i + 1] = sclk_fby(0, levels[i]) * (0.5f + i / 100.0f) + h[i] * bands[i];
    codes[i + 1] = (sclk_fby(0, codes[i]) * (2 * i + 3) ^ i) + 7;
  }
  levels[0] = bands[0];
  codes[0] = (int)(1000 * x);
  y = levels[40];
  z = codes[40];
}

static float taps[9 * 40], samples[3001], levels[1490];
static unsigned codes[3001];

int main(void) {
  fill_floats(taps, LENGTH(taps), 1);
  fill_floats(samples, LENGTH(samples), 2);
  bank(taps, samples, levels, codes);
  print_hash("levels", levels, sizeof levels);
  print_hash("codes", codes, sizeof codes);
  return failures;
}

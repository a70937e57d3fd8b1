/* Collective calls are fused and vectorised, and `report` names those with no fast form.
   { dg-options -fopt-info-loop-optimized } { dg-plugin-args "report isa=none" } */
#include <streamclk/shared.h>

static sclk_kernel void smooth(sclk_stream float x, sclk_out float r) {
  r = sclk_at(x, -2) + sclk_at(x, 1);
}

static sclk_kernel void add(sclk_stream float x, sclk_reduce float sum) {
  sum += x;
}

static sclk_kernel void look_up(const float *table, sclk_stream int i, sclk_out float r) {
  r = table[i];
}

float fast(int n, sclk_shared float a[n]) {
  sclk_stream float t[];
  float sum;
  smooth(a, t); /* { dg-note "runs its own rows; the halo of 'a' is 2 rows before and 1 after" } */
  /* { dg-optimized "smooth.*add.*fused into one loop" .-1 } */
  add(t, sum); /* { dg-note "'add' is collective" } */
  return sum;
}

void private_calls(float a[64], float b[64]) {
  sclk_stream float t[];
  smooth(a, t); /* { dg-bogus "collective" } */
  smooth(t, b); /* { dg-bogus "collective" } */
}

void slow(sclk_shared float a[64], sclk_shared_by(2) float b[64], sclk_shared int i[64],
          float own[64]) {
  /* { dg-note "'sclk_scatter' has no fast distributed form" .+1 } */
  sclk_scatter(a, i, 1.0F, SCLK_ADD);
  sclk_copy(b, a);   /* { dg-note "no fast distributed form here: 'b' is dealt in blocks" } */
  sclk_copy(own, b); /* { dg-note "'own' is not shared, so every process is sent all of it" } */
  look_up(a, i, b);  /* { dg-note "'a' is read through a pointer" } */
}

void slow_unseen(sclk_shared float a[64], sclk_shared float sums[8]) {
  sclk_shared_by(2) float b[64];
  fast(64, a);  /* { dg-bogus "no fast" } */
  fast(64, b);  /* { dg-note "calls on 'b' in 'fast' have no fast distributed form" } */
  add(a, sums); /* { dg-note "results in 'sums' pass through every process" } */
}

/* A marked region whose calls cannot join it says which call and why, and they fuse as usual. */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force isa=none" } */

#include <streamclk.h>

sclk_kernel void elsewhere(sclk_stream float x, sclk_out float y);

sclk_kernel void smooth(sclk_stream float x, sclk_out float y) {
  y = sclk_at(x, -1) + sclk_at(x, 1);
}

sclk_kernel void sum(sclk_stream float x, sclk_reduce float total) {
  total += x;
}

void no_body(int n, float a[n], float b[n]) {
#pragma streamclk kernel
  for (int t = 0; t < n; t++)
    elsewhere(a, b); /* { dg-warning "5: .*'elsewhere' runs apart, because its body" } */
}

void in_place(int n, float a[n]) {
#pragma streamclk kernel
  for (int t = 0; t < n; t++)
    smooth(a, a); /* { dg-warning "'smooth' writes 'a' while 'smooth' uses other elements" } */
}

void ordered_sum(int n, float a[n], float totals[n]) {
#pragma streamclk kernel
  for (int t = 0; t < n; t++) {
    sclk_stream float s[];
    smooth(a, s);      /* { dg-optimized "'smooth' and 'sum' fused into one loop" } */
    sum(s, totals[t]); /* { dg-warning "'sum' has a floating-point sum or product" } */
  }
}

void carried(int n, float a[n]) {
  sclk_stream float s[];
  sclk_copy(s, a);
#pragma streamclk kernel
  for (int t = 0; t < n; t++)
    smooth(s, s); /* { dg-warning "the connector 's' comes from before the region" } */
}

void read_afterwards(int n, float a[n], float b[n]) {
  sclk_stream float s[];
#pragma streamclk kernel
  for (int t = 0; t < n; t++)
    smooth(a, s); /* { dg-warning "the connector 's' may be read after the region" } */
  sclk_copy(b, s);
}

void without_heap(int n, float a[n]) {
#pragma streamclk kernel heap(off)
  for (int t = 0; t < n; t++) {
    sclk_stream float s[];
    smooth(a, s); /* { dg-warning "the connector 's' needs the heap" } */
    a[0] = t;
    smooth(s, a);
  }
}

void growing(int n, float a[n]) {
#pragma streamclk kernel
  for (int t = 0; t < n; t++) {
    sclk_stream float s[];
    smooth(sclk_view(a, t), s); /* { dg-warning "the shape of 's' changes" } */
    a[0] = t;
    smooth(s, sclk_view(a, t));
  }
}

void shaped_by_data(int n, float a[n], float *b, const int *lengths) {
#pragma streamclk kernel
  for (int t = 0; t < n; t++)
    smooth(a, sclk_view(b, lengths[t])); /* { dg-warning "a shape or an address in this call" } */
}

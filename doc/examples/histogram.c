/* A histogram of sums of random numbers: those in range are pushed, then counted by a scatter.

     gcc -O2 -fplugin=streamclk.so histogram.c -o histogram -lstreamclk  */

#include <streamclk.h>

#include <stdio.h>

enum {
  SAMPLES = 100000,
  BINS = 16
};

sclk_kernel void draw(unsigned seed, sclk_out double sample) {
  sample = 0;
  for (int n = 0; n < 4; n++)
    sample += sclk_random(seed, n);
}

sclk_kernel void to_bin(double lo, double hi, sclk_stream double sample, sclk_mout int bin) {
  double place = (sample - lo) / (hi - lo) * BINS;
  if (place >= 0 && place < BINS) {
    bin = (int)place;
    sclk_push(bin);
  }
}

sclk_kernel void tallest(sclk_stream long count, sclk_reduce long most) {
  most = count > most ? count : most;
}

int main(void) {
  sclk_memstream double samples[SAMPLES];
  sclk_stream int bins[];
  long counts[BINS] = {0}, most;
  draw(2024, samples);
  to_bin(0.5, 3.5, samples, bins);
  sclk_scatter(counts, bins, 1, SCLK_ADD);
  tallest(counts, most);

  for (int bin = 0; bin < BINS; bin++)
    printf("%6ld %.*s\n", counts[bin], (int)(40 * counts[bin] / most),
           "########################################");
  printf("%zu samples were out of range\n", SAMPLES - sclk_count(bins));
  return 0;
}

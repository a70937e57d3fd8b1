/* Designs the low-pass filters of the examples: a sinc under a Blackman window. */
#ifndef LOWPASS_H
#define LOWPASS_H

#include <math.h>

/* Tap `n` of `length`, for a cutoff given as a share of the sampling rate. */
static inline float lowpass_tap(int n, int length, double cutoff) {
  double t = n - (length - 1) / 2.0;
  double sinc = t == 0 ? 2 * cutoff : sin(2 * M_PI * cutoff * t) / (M_PI * t);
  double turn = 2 * M_PI * n / (length - 1);
  return (float)(sinc * (0.42 - 0.5 * cos(turn) + 0.08 * cos(2 * turn)));
}

#endif

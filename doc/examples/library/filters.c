/* A library with no main: streamclk-run and from_python.py call these by name. */
#include <streamclk.h>

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y;
}

sclk_kernel void summary(sclk_stream float x, sclk_reduce double sum, sclk_reduce float peak) {
  sum += x;
  peak = x > peak ? x : peak;
}

sclk_kernel void blur(sclk_stream float x, sclk_out float r) {
  r = (sclk_at(x, -1, 0) + sclk_at(x, 1, 0) + sclk_at(x, 0, -1) + sclk_at(x, 0, 1)) / 4;
}

struct body {
  int id;
  double at[2], speed[2];
};

sclk_kernel void drift(double dt, sclk_inout struct body b) {
  for (int d = 0; d < 2; d++)
    b.at[d] += dt * b.speed[d];
}

static sclk_kernel void dot(const float *h, sclk_stream float w[4], sclk_out float y) {
  y = 0;
  for (int k = 0; k < 4; k++)
    y += h[k] * w[k];
}

sclk_node void decimate(const float h[4], sclk_stream float x, sclk_out float y) {
  dot(h, sclk_window(x, 4, 2), y);
}

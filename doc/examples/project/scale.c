/* A small program that needs both the plugin and the runtime. The files beside it build it with
   CMake, Meson, Autotools and plain Make. */

#include <stdio.h>
#include <streamclk.h>

sclk_kernel void scale(float factor, sclk_stream float x, sclk_out float y) {
  y = factor * x;
}

int main(void) {
  float x[3] = {1, 2, 3}, y[3];
  scale(10.0F, x, y);
  printf("%g %g %g\n", y[0], y[1], y[2]);
  return 0;
}

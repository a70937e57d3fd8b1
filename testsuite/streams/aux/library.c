/* Kernels for other files to call. */
#include <streamclk.h>

sclk_kernel void difference(int gain, sclk_stream int x, sclk_out int r) {
  r = gain * (sclk_at(x, 1) - x);
}

sclk_kernel void greatest(sclk_stream int x, sclk_reduce int r) {
  r = x > r ? x : r;
}

/* The bodies of the kernels in apart.h. */

#include "testsuite/threads/aux/apart.h"

#include <pthread.h>

sclk_kernel void smooth(sclk_stream float x, sclk_out float y) {
  y = sclk_at(x, -1, 0) + sclk_at(x, 1, 1) + (float)sclk_random(1, 0);
}

sclk_kernel void update(sclk_stream float x, sclk_inout float y) {
  y = y / 3 + x;
}

sclk_kernel void add_up(sclk_stream float x, sclk_reduce float sum) {
  sum += x;
}

sclk_kernel void keep_large(sclk_stream float x, sclk_mout float kept) {
  kept = x;
  if (x > 0.5F)
    sclk_push(kept);
}

sclk_kernel void note_thread(sclk_out unsigned long thread) {
  thread = (unsigned long)pthread_self();
}

/* Kernels whose callers cannot see their bodies. */

#include <streamclk.h>

sclk_kernel void smooth(sclk_stream float x, sclk_out float y);
sclk_kernel void update(sclk_stream float x, sclk_inout float y);
sclk_kernel void add_up(sclk_stream float x, sclk_reduce float sum);
sclk_kernel void keep_large(sclk_stream float x, sclk_mout float kept);
sclk_kernel void note_thread(sclk_out unsigned long thread);

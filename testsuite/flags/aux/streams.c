/* A chain of kernels and a network of nodes, on small integers so that all results are exact. */

#include <stdio.h>
#include <streamclk.h>

enum {
  N = 203
};

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y; /* The debugger stops here. */
}

sclk_kernel void total(sclk_stream float s, sclk_reduce float sum) {
  sum += s;
}

sclk_node void weave(sclk_stream int x, sclk_stream int y, sclk_out int z) {
  z = sclk_merge("(10)", x, y);
}

sclk_node void stutter(sclk_stream int k, sclk_out int o) {
  weave(k, sclk_buffer(k), o);
}

int main(void) {
  float x[N], y[N], sum;
  int once[N], twice[2 * N];
  for (int i = 0; i < N; i++) {
    x[i] = (float)(i % 17);
    y[i] = (float)(i % 5);
    once[i] = i * i;
  }
  sclk_stream float t[];
  saxpy(2.0F, x, y, t);
  total(t, sum);
  stutter(once, twice);

  printf("%d\n", (int)sum);
  for (int i = 0; i < 2 * N; i++)
    printf("%d\n", twice[i]);
  return 0;
}

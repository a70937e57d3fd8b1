/* Two kernels, joined by a connector. They become one vector loop, and t is never stored.

     gcc -O2 -fplugin=streamclk.so peak.c -o peak -lstreamclk  */

#include <streamclk.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y;
}

sclk_kernel void peak(sclk_stream float s, sclk_reduce float m) {
  m = m > s ? m : s;
}

/* The greatest element of 2 x + y. */
float highest(size_t n, size_t m, float x[n][m], float y[n][m]) {
  sclk_stream float t[];
  float top;
  saxpy(2.0F, x, y, t);
  peak(t, top);
  return top;
}

static void *new_grid(size_t count, size_t period) {
  float *grid = malloc(count * sizeof *grid);
  if (!grid)
    abort();
  for (size_t i = 0; i < count; i++)
    grid[i] = (float)(i % period) / (float)period;
  return grid;
}

int main(void) {
  size_t n = 2000, m = 3000;
  void *x = new_grid(n * m, 9973), *y = new_grid(n * m, 7919);

  float top = 0;
  double best = 0;
  for (int turn = 0; turn < 3; turn++) {
    clock_t start = clock();
    top = highest(n, m, x, y);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    best = turn == 0 || seconds < best ? seconds : best;
  }
  fprintf(stderr, "time: %f s\n", best);

  printf("the peak is %.9g\n", top);
  free(x);
  free(y);
  return 0;
}

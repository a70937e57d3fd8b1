/* Flat int-indexed matrix product with an accumulator declared inside the nest. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int rows, int cols, int depth, float gain, const float *x,
                                      const float *w, const float *bias, float *y) {
#pragma streamclk kernel
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) {
      float acc = bias[c];
      for (int d = 0; d < depth; d++)
        acc += x[r * depth + d] * w[d * cols + c];
      y[r * cols + c] = gain * acc;
    }
}

static void run(int n, int m, int k) {
  float *x = floats(n * k), *w = floats(k * m), *bias = floats(m), *y = floats(n * m);
  kernel(n, m, k, 0.7f, x, w, bias, y);
  finish(y, sizeof *y * n * m);
  free(x);
  free(w);
  free(bias);
}

int main(void) {
  static const int sizes[][3] = {{0, 0, 0},      {3, 0, 5},     {3, 5, 0},   {0, 3, 5},
                                 {1, 1, 1},      {2, 3, 5},     {13, 7, 11}, {32, 64, 16},
                                 {67, 263, 131}, {271, 37, 293}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1], sizes[s][2]);
    printf("%d %d %d %016llx\n", sizes[s][0], sizes[s][1], sizes[s][2], (unsigned long long)hash);
  }
  return 0;
}

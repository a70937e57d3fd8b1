/* The column counter of a flat index runs past the row length, so that rows overlap. */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) void kernel(int n, int span, int row, float *a, const float *w) {
#pragma streamclk kernel
  for (int j = 0; j < span; j++)
    for (int i = 0; i < n; i++)
      a[i * row + j] = 0.9f * a[i * row + j] + w[j];
}

static void run(int n, int m) {
  const int spans[] = {m, m + 1, m + 5, 3 * m + 1};
  for (int s = 0; s < 4; s++) {
    int count = n * m + spans[s];
    float *a = floats(count), *w = floats(spans[s]);
    kernel(n, spans[s], m, a, w);
    finish(a, sizeof *a * count);
    free(w);
  }
}

int main(void) {
  static const int sizes[][2] = {{0, 0}, {0, 5},  {5, 0},   {1, 1},
                                 {2, 3}, {7, 13}, {37, 31}, {131, 269}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}

/* Six loops, many parameters, a large constant pitch, a running tap index and a volatile counter:
 * must compile promptly. */
#include "testsuite/loops/samples/samples.h"

enum {
  PITCH = 389,
  BANKS = 2,
  PLANES = 3
};
float *taps[BANKS], *source[PLANES], *target[PLANES];

__attribute__((noinline)) void kernel(int banks, int planes, int top, int bottom, int left,
                                      int right) {
#pragma streamclk kernel
  for (volatile int p = 0; p < planes; p++)
    for (int b = 0; b < banks; b++)
      for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
          int next = 0;
          float total = 0.5f * target[p][y * PITCH + x];
          for (int dy = -1; dy <= 1; dy++)
            for (int dx = -3; dx <= 3; dx++)
              total += taps[b][next++] * source[p][(y + dy) * PITCH + x + dx];
          target[p][y * PITCH + x] = total;
        }
}

static void run(int n, int m) {
  for (int b = 0; b < BANKS; b++)
    taps[b] = floats(21);
  for (int p = 0; p < PLANES; p++) {
    source[p] = floats(n * PITCH);
    target[p] = floats(n * PITCH);
  }
  kernel(BANKS, PLANES, 1, n - 1, 3, m - 3);
  kernel(1, 2, n / 2 + 1, n - 1, m / 3 + 3, m - 3);
  for (int p = 0; p < PLANES; p++) {
    finish(target[p], sizeof(float) * n * PITCH);
    free(source[p]);
  }
  for (int b = 0; b < BANKS; b++)
    free(taps[b]);
}

int main(void) {
  static const int sizes[][2] = {{0, 0}, {1, 1}, {4, 4}, {5, 7}, {13, 11}, {67, 131}, {41, 389}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}

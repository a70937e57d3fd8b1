/* Sharpening of a uint8 image with a row pitch, saturated by a static inline helper. */
#include "testsuite/loops/samples/samples.h"

static inline uint8_t saturate(int v) {
  return (uint8_t)(v < 0 ? 0 : v > 255 ? 255 : v);
}

__attribute__((noinline)) void kernel(int h, int w, int pitch, const uint8_t *src, uint8_t *dst) {
#pragma streamclk kernel
  for (int x = 1; x < w - 1; x++)
    for (int y = 1; y < h - 1; y++) {
      const uint8_t *p = src + y * pitch + x;
      int around = p[-1] + p[1] + p[-pitch] + p[pitch];
      dst[y * pitch + x] = saturate((8 * p[0] - around + 2) / 4);
    }
}

static void run(int n, int m) {
  int pitch = (m + 15) / 16 * 16;
  uint8_t *src = bytes(n * pitch), *dst = bytes(n * pitch);
  kernel(n, m, pitch, src, dst);
  finish(dst, n * pitch);
  free(src);
}

int main(void) {
  static const int sizes[][2] = {{0, 0},  {0, 5},   {5, 0},    {1, 1},      {2, 3},
                                 {7, 13}, {37, 31}, {64, 128}, {263, 1031}, {523, 269}};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s][0], sizes[s][1]);
    printf("%d %d %016llx\n", sizes[s][0], sizes[s][1], (unsigned long long)hash);
  }
  return 0;
}

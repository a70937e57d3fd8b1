/* Count-down and end-pointer while loops that walk pointers; the final pointer is used afterwards.
 */
#include "testsuite/loops/samples/samples.h"

__attribute__((noinline)) float *kernel(int rows, int cols, float *dst, const float *src,
                                        const float *gain) {
#pragma streamclk kernel
  while (rows-- > 0) {
    const float *g = gain, *end = src + cols;
    while (src != end) {
      *dst = *dst * 0.25f + *src++ * *g++;
      dst++;
    }
    dst += 2;
  }
  return dst;
}

static void run(int n, int m) {
  float *dst = floats(n * (m + 2)), *src = floats(n * m), *gain = floats(m);
  long used = kernel(n, m, dst, src, gain) - dst;
  mix(&used, sizeof used);
  finish(dst, sizeof *dst * n * (m + 2));
  free(src);
  free(gain);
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

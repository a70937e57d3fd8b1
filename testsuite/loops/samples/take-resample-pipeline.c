/* Three stages that halve, smooth and enlarge an image, with 2*x and x/2 subscripts and clamped
 * edges. */
#include "testsuite/loops/samples/samples.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

__attribute__((noinline)) void kernel(int h, int w, const float *in, float *half, float *soft,
                                      float *detail) {
  int hh = (h + 1) / 2, hw = (w + 1) / 2;
#pragma streamclk kernel
  {
    for (int y = 0; y < hh; y++)
      for (int x = 0; x < hw; x++)
        half[y * hw + x] =
            0.5f * (in[2 * y * w + 2 * x] + in[MIN(2 * y + 1, h - 1) * w + MIN(2 * x + 1, w - 1)]);
    for (int y = 0; y < hh; y++)
      for (int x = 0; x < hw; x++)
        soft[y * hw + x] = 0.3f * half[MAX(y - 1, 0) * hw + x] + 0.4f * half[y * hw + x] +
                           0.3f * half[MIN(y + 1, hh - 1) * hw + x];
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        detail[y * w + x] = in[y * w + x] - soft[y / 2 * hw + x / 2];
  }
}

static void run(int n, int m) {
  int small = (n + 1) / 2 * ((m + 1) / 2);
  float *in = floats(n * m), *half = floats(small), *soft = floats(small), *detail = floats(n * m);
  kernel(n, m, in, half, soft, detail);
  finish(half, sizeof *half * small);
  finish(soft, sizeof *soft * small);
  finish(detail, sizeof *detail * n * m);
  free(in);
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

/* Harris's corner response: gradients, their products summed over 3 by 3, and a score. */
/* bench: set-aside */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void respond(int n, int m, float image[n][m], float gx[n][m], float gy[n][m],
                          float response[n][m]) {
#pragma streamclk kernel
  {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) {
        gx[i][j] = 0.5F * (image[i][j + 1] - image[i][j - 1]);
        gy[i][j] = 0.5F * (image[i + 1][j] - image[i - 1][j]);
      }
    for (int i = 2; i < n - 2; i++)
      for (int j = 2; j < m - 2; j++) {
        float xx = 0, xy = 0, yy = 0;
        for (int di = -1; di <= 1; di++)
          for (int dj = -1; dj <= 1; dj++) {
            float x = gx[i + di][j + dj], y = gy[i + di][j + dj];
            xx += x * x;
            xy += x * y;
            yy += y * y;
          }
        response[i][j] = xx * yy - xy * xy - 0.04F * (xx + yy) * (xx + yy);
      }
  }
}

int main(void) {
  int n = bench_size(14, 240, 3000), m = bench_size(19, 320, 4000);
  void *image = bench_floats(n * m, BENCH_INPUT), *gx = bench_floats(n * m, BENCH_OUTPUT),
       *gy = bench_floats(n * m, BENCH_OUTPUT), *response = bench_floats(n * m, BENCH_OUTPUT);
  while (bench_repeat())
    respond(n, m, image, gx, gy, response);
  bench_work((double)n * m, "pixel");
  return bench_report();
}

/* Where GCC's own code is as fast, the original runs. */
/* { dg-do run } */
/* { dg-require avx2 } */
/* { dg-plugin-args "trace isa=none" } */
/* { dg-options "-O3 -mavx2 -fopt-info-loop-missed" } */
/* { dg-final { scan-stderr "runs: 1 rebuilt, 1 as written" } } */
/* { dg-final { scan-stderr "1 because it has too few iterations to gain on GCC's own vectors" } } */
/* { dg-final { scan-stderr "runs: 2 rebuilt, 0 as written" } } */
/* { dg-final { scan-stderr "runs: 3 rebuilt, 0 as written" } } */

enum {
  SMALL = 4096,
  LARGE = 1 << 19
};

__attribute__((noipa)) static void add(int n, const float *x, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    y[i] += x[i];
}

__attribute__((noipa)) static void add_some(int n, const float *x, float *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    y[i] = x[i] > 0 ? y[i] + x[i] : 0;
}

/* GCC would need more tests for overlap than it allows itself. */
__attribute__((noipa)) static void add_rows(int n, int m, const float *x, float *y) {
#pragma streamclk kernel
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int row = 0; row < 12; row++)
      sum += x[row * m + j];
    y[j] = sum;
  }
}

void average(int n, const unsigned char *x, unsigned char *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) /* { dg-missed "streamclk: left as written" } */
    y[i] = (unsigned char)((x[i] + x[i + 1] + 1) >> 1);
}

int main(void) {
  static float x[LARGE], y[LARGE];
  add(SMALL, x, y);
  add(LARGE, x, y);
  add_some(SMALL, x, y);
  add_some(LARGE, x, y);
  for (int run = 0; run < 3; run++)
    add_rows(SMALL, SMALL, x, y);
  return 0;
}

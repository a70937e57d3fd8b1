/* Where GCC's own code is as fast, the original runs. */
/* { dg-do run } */
/* { dg-require avx2 } */
/* { dg-plugin-args "trace isa=none" } */
/* { dg-options "-O3 -mavx2 -fopt-info-loop-missed" } */
/* { dg-final { scan-stderr "runs: 1 rebuilt, 1 as written" } } */
/* { dg-final { scan-stderr "1 because it has too few iterations to gain on GCC's own vectors" } } */
/* { dg-final { scan-stderr "runs: 2 rebuilt, 0 as written" } } */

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
  return 0;
}

/* A region past the reader's limits is refused, however its calls multiply. */

// clang-format off
#define TWICE(name, inner) \
  __attribute__((noinline)) static void name(float *p) { inner(p); inner(p + 1); }
#define SIXTEEN_TIMES(name, inner) \
  TWICE(name##_2, inner) TWICE(name##_4, name##_2) TWICE(name##_8, name##_4) TWICE(name, name##_8)
#define ONCE(p) ((p)[0] += 1)

SIXTEEN_TIMES(level1, ONCE)
SIXTEEN_TIMES(level2, level1)
SIXTEEN_TIMES(level3, level2)
SIXTEEN_TIMES(level4, level3)
SIXTEEN_TIMES(level5, level4)
SIXTEEN_TIMES(level6, level5)

void huge(int n, float *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) /* { dg-warning "more than 20000 statements" } */
    level6(a + i);
}

__attribute__((noinline)) static void large_frame(float *p, int i) {
  float scratch[100000]; /* { dg-warning "more than 64 KiB" } */
  scratch[i] = p[i];
  p[i] = scratch[i / 2];
}

void calls_large_frame(int n, float *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    large_frame(a, i);
}

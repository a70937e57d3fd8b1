/* An unsigned counter passes through zero, and an unsigned subscript relies on wrapping to step
 * backwards. */
#include "testsuite/loops/samples/samples.h"

#include <limits.h>

__attribute__((noinline)) void kernel(unsigned first, unsigned stop, unsigned m, unsigned back,
                                      double *a) {
#pragma streamclk kernel
  for (unsigned i = first; i != stop; i++)
    for (unsigned j = 1; j < m; j++) {
      unsigned at = (i - first) * m + j;
      a[at] += 0.5 * a[at + back] + (i < first ? 1.0 : -1.0);
    }
}

static void run(int n, int m) {
  double *a = doubles(n * m);
  unsigned high = UINT_MAX - (unsigned)n / 2;
  kernel(10, 10u + n, m, 0, a);
  kernel(10, 10u + n, m, UINT_MAX, a);
  kernel(high, high + n, m, UINT_MAX, a);
  finish(a, sizeof *a * n * m);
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

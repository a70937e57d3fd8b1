/* All-pairs forces on an array of structs, with sqrt, exp and a data-dependent cut-off. */
#include "testsuite/loops/samples/samples.h"

#include <math.h>

struct body {
  double x, y, charge, fx, fy;
};

static inline double square(double v) {
  return v * v;
}

__attribute__((noinline)) void kernel(int n, struct body *b, double reach) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    b[i].fx = b[i].fy = 0;
    for (int j = 0; j < n; j++) {
      double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y;
      double r = sqrt(square(dx) + square(dy) + 0.01);
      if (j != i && r < reach) {
        double pull = b[j].charge * exp(-r) / r;
        b[i].fx += pull * dx;
        b[i].fy += pull * dy;
      }
    }
  }
}

static void run(int n) {
  struct body *b = room(sizeof *b * n);
  for (int i = 0; i < n; i++) {
    b[i].x = real();
    b[i].y = real();
    b[i].charge = real();
    b[i].fx = b[i].fy = 9;
  }
  kernel(n, b, 1.1);
  finish(b, sizeof *b * n);
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 3, 7, 31, 64, 131, 523};
  for (size_t s = 0; s < sizeof sizes / sizeof sizes[0]; s++) {
    run(sizes[s]);
    printf("%d %016llx\n", sizes[s], (unsigned long long)hash);
  }
  return 0;
}

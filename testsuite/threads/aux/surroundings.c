/* What a shared loop owes to the code round it: modes, errno, groupings, and teams of the user's.
 */

#include "testsuite/lib/bits.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  N = 300,
  COUNT = N * N
};

static double a[COUNT], b[COUNT], c[4][COUNT];

__attribute__((noinline)) static void divide(int n, const double *x, double *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    y[i] = 1e-300 * x[i] / 3e10 + (double)((long double)x[i] * 1e-310L / 7);
}

__attribute__((noinline)) static void logarithms(int n, const double *x, double *y) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    y[i] = log(x[i]);
}

__attribute__((noinline)) static double energy(int n, const double *x) {
  double sum = 0;
#pragma streamclk kernel reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      sum += x[i] * x[j];
  return sum;
}

__attribute__((noinline)) static void smooth(int n, double x[n][n]) {
#pragma streamclk kernel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      x[i][j] = (x[i - 1][j] + x[i][j - 1] + x[i][j]) / 3;
}

static void try_modes(void) {
  const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int i = 0; i < 4; i++) {
    fesetround(modes[i]);
    divide(COUNT, a, c[0]);
    print_hash("rounded", c[0], sizeof c[0]);
  }
#ifdef __SSE__
  unsigned usual = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(usual | 0x8040);
  divide(COUNT, a, c[0]);
  __builtin_ia32_ldmxcsr(usual);
  print_hash("flushed", c[0], sizeof c[0]);
#endif
  fesetround(FE_DOWNWARD);
  divide(COUNT, a, c[0]);
  fesetround(FE_TONEAREST);
#pragma omp parallel
  if (fegetround() != FE_TONEAREST)
    abort();
}

static void try_errno(void) {
  for (int bad = 0; bad <= COUNT; bad += COUNT / 4 - 1) {
    for (int i = 0; i < COUNT; i++)
      b[i] = i == bad && bad > 0 ? -1 : 2;
    errno = ENOENT;
    logarithms(COUNT, b, c[0]);
    if (errno != (bad > 0 ? EDOM : ENOENT))
      abort();
  }
}

static void try_inside_a_team(void) {
  double sums[4];
#pragma omp parallel for
  for (int i = 0; i < 4; i++) {
    memcpy(c[i], a, sizeof a);
    smooth(N, (void *)c[i]);
    sums[i] = energy(3000, a);
  }
  print_hash("inside", c, sizeof c);
  for (int i = 0; i < 4; i++)
    if (sums[i] != energy(3000, a))
      abort();
}

int main(int argc, char **argv) {
  (void)argv;
  fill_doubles(a, COUNT, 1);
  try_modes();
  try_errno();
  try_inside_a_team();
  /* A regrouped sum agrees only with other runs of the same binary. */
  printf(argc > 1 ? "%a\n" : "%.6f\n", energy(3000, a));
}

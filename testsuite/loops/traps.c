/* What tempts an optimiser to change a result keeps C's meaning, by a guard or a refusal. */
/* { dg-do run } */
/* { dg-plugin-args "force quiet" } */
/* { dg-options "-fopt-info-loop-optimized" } */

#include "testsuite/loops/aux/drive.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa)) static

NEST(shared_rows, double) {
  double *rows[140];
  for (int i = 0; i <= n; i++)
    rows[i] = a + i / 2 * m + i % 2;
#pragma streamclk kernel
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      rows[i][j] = rows[i + 1][j] * 0.5 + b[j];
}

NEST(subscripts_past_their_row, float) {
#pragma streamclk kernel
  for (int j = 0; j < m + 2; j++)
    for (int i = 0; i < n; i++)
      a[i * m + j] = a[i * m + j] * 0.5f + b[j];
}

NEST(counter_that_wraps, int) {
#pragma streamclk kernel
  for (unsigned char i = 250; i != (unsigned char)n; i++)
    a[(unsigned char)(i + 6) % 16] += i;
}

NEST(store_changes_a_bound, int) {
  a[n / 2] = n;
#pragma streamclk kernel
  for (int i = 0; i < a[n / 2]; i++)
    a[i] = i < n / 2 ? b[i] : n - 1;
}

NEST(guarded_divisions, int) {
  a[0] = INT_MIN, b[0] = -1, b[1] = 0;
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++)
    c[i] = b[i] > 0 ? a[i] / b[i] + a[i] % b[i] : 0;
}

NEST(signed_zeros_and_nans, double) {
  for (int i = 0; i < n * m; i += 3)
    a[i] = i % 2 ? -0.0 : NAN, b[i] = i % 4 < 2 ? 0.0 : -0.0;
#pragma streamclk kernel
  for (int i = 0; i < n * m; i++) {
    c[i] = (a[i] < b[i] ? a[i] : b[i]) + -0.0;
    b[i] = !(a[i] <= b[i]) ? 0.0 - b[i] : b[i] + 0.0;
  }
}

OPAQUE void near_the_limit(int first, int last, int *a) {
#pragma streamclk kernel
  for (int i = first; i < last; i++)
    for (int j = first; j <= last - 1; j++)
      a[(j - first) * 40 + (i - first)] += (i ^ j) & 255;
}

OPAQUE void add_rows(int n, int m, float *sums, const float *rows, const float *gain) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      sums[j] += rows[i * m + j] * *gain;
}

OPAQUE void clip(int n, float *a, float limit) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      a[i] = limit;
}

OPAQUE void copy_some(int n, int available, float *to, const float *from, const int *wanted) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    to[i] = (i < available ? from[i] : 0) + (wanted[i] ? from[i] : 1);
}

OPAQUE void roots(int n, double *a, double threshold) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    if (a[i] > threshold)
      a[i] = sqrt(a[i]) > 0.5;
}

static void check_limits(void) {
  static int grid[40 * 40];
  near_the_limit(INT_MAX - 37, INT_MAX, grid);
  near_the_limit(INT_MIN, INT_MIN + 37, grid);
  near_the_limit(INT_MAX, INT_MIN + 1, NULL);
  print_hash("limits", grid, sizeof grid);
}

static void check_null_pointers(void) {
  add_rows(0, 100, NULL, NULL, NULL);
  add_rows(100, 0, NULL, NULL, NULL);
  add_rows(-5, -5, NULL, NULL, NULL);
}

/* A page that may be read, between two that may not. */
static void check_protected_memory(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  int count = (int)(page / sizeof(float));
  char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  float *values = (float *)(pages + page);
  mprotect(values, page, PROT_READ | PROT_WRITE);
  fill_floats(values, count, 1);
  mprotect(values, page, PROT_READ);
  clip(count, values, 2);

  float result[100] = {0}, gain = 2;
  int wanted[100] = {1, 0, 1};
  for (int length = 3; length < 40; length++) {
    copy_some(100, length, result, values + count - length, wanted);
    add_rows(1, length, result, values, &gain);
    add_rows(1, length, result, values + count - length, &gain);
    print_hash("edge", result, sizeof result);
  }
}

static void check_errno(void) {
  double values[100];
  for (int threshold = -2; threshold <= 0; threshold += 2) {
    fill_doubles(values, 100, 1);
    errno = 0;
    roots(100, values, threshold);
    printf("errno %d\n", errno == EDOM);
    print_hash("roots", values, sizeof values);
  }
}

int main(void) {
  DRIVE_DOUBLES(shared_rows);
  DRIVE_FLOATS(subscripts_past_their_row);
  DRIVE_INTS(counter_that_wraps);
  DRIVE_INTS(store_changes_a_bound);
  DRIVE_INTS(guarded_divisions);
  DRIVE_DOUBLES(signed_zeros_and_nans);
  check_limits();
  check_null_pointers();
  check_protected_memory();
  check_errno();
}

/* { dg-output "errno 1.*errno 0" } */
/* { dg-final { scan-compiler "streamclk: rebuilt" } } */
/* { dg-final { same-bits } } */

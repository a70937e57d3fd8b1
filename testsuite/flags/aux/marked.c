/* Marked loops in the C of 1989, which is also C++. */

#include <stdio.h>

#define N 37

void product(int n, const double *a, const double *b, double *c);
void smooth(int n, const float *from, float *to);

void product(int n, const double *a, const double *b, double *c) {
  int i, j, k;
#pragma streamclk kernel
  for (i = 0; i < n; i++) {
    for (j = 0; j < n; j++)
      for (k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

void smooth(int n, const float *from, float *to) {
  int i, j;
#pragma streamclk kernel
  for (j = 1; j < n - 1; j++) {
    for (i = 1; i < n - 1; i++)
      to[i * n + j] = from[(i - 1) * n + j] + from[i * n + j - 1] - from[(i + 1) * n + j];
  }
}

static double a[N * N], b[N * N], c[N * N];
static float from[N * N], to[N * N];

/* The values are small integers, so that even -ffast-math leaves the results exact. */
int main(void) {
  volatile int n = N;
  int i;
  for (i = 0; i < N * N; i++) {
    a[i] = i % 7 - 3;
    b[i] = i % 11 - 4;
    from[i] = (float)(i % 13);
  }
  product(n, a, b, c);
  smooth(n, from, to);
  for (i = 0; i < N * N; i++)
    printf("%d %d\n", (int)c[i], (int)to[i]);
  return 0;
}

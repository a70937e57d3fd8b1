/* What `auto` passes over, and what it says of a shared library's functions. */
/* { dg-plugin-args "auto dump=time" } */
/* { dg-options "-fPIC -g -fopt-info-loop-optimized-missed" } */
/* { dg-final { scan-compiler {auto-screening.c:\d+: rebuilt in [\d.]+ ms} } } */
/* { dg-final { scan-compiler-not "time: short_by" } } */

float table[300], grid[300][300];

void short_by_a_test(unsigned n, const float *x, float *y) {
  if (n < 16)
    for (unsigned i = 0; i < n; i++) /* { dg-missed "too few iterations" } */
      y[i] += x[i];
}

void short_by_an_array(int n, const float *x) {
  for (int i = 0; i < n; i++) /* { dg-missed "too few iterations" } */
    table[i] += x[i];
}

void long_together(int n) {
  for (int i = 0; i < n; i++) /* { dg-optimized "streamclk: rebuilt" } */
    for (int j = 0; j < n; j++)
      grid[i][j] += table[j];
}

float square(float x) {
  return x * x;
}

void calls_a_public_function(int n, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = square(y[i]); /* { dg-missed "'square' may have .*-fno-semantic-interposition" } */
}

/* Guarded lanes go one by one, so jamming rows round them would only multiply the branches, and
   with them GCC's time. */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler "streamclk: rebuilt" } } */
/* { dg-final { scan-compiler-not "register block" } } */

void turn_brighter(int n, const unsigned char *a, const unsigned char *b, unsigned char *rgb) {
#pragma streamclk kernel
  for (long i = 0; i < n; i += 2)
    for (long j = 0; j < n; j++)
      if (a[i * n + j] > b[i * n + j])
        rgb[(j * n + i) * 3] += a[i * n + j + 1];
}

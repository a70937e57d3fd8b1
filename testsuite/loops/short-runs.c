/* A run that is too short to gain reaches the original loop without a call, which would make its
   function save registers. */
/* { dg-require x86_64 } */
/* { dg-plugin-args "auto" } */
/* { dg-options "-O3 -g -fPIC -fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler "streamclk: rebuilt" } } */
/* { dg-final { scan-assembler {(?s)\nadd_scaled:.*\.size\s+add_scaled,} } } */
/* { dg-final { scan-assembler-not {(?s)\nadd_scaled:.*__cpu_indicator_init.*\.size\s+add_scaled,} } } */

void add_scaled(int n, double scale, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] += scale * x[i];
}

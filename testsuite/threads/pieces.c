/* The pieces of a halved tile come in no order that a wavefront could keep pace along, so only the
   tiles of rows and of the fold are wavefronts. */
/* { dg-plugin-args "force isa=none dump=loops" } */
/* { dg-options "-fopenmp" } */
/* { dg-final { scan-compiler-times {\) wavefront} 2 } } */
/* { dg-final { scan-compiler-times {await\(} 2 } } */

void eliminate(int n, double *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i * n + j] -= a[i * n + k] * a[j * n + k];
      a[i * n + j] /= a[j * n + j];
    }
}

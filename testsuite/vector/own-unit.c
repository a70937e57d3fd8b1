/* A function that is built for the widest unit gets no copies, and whole vectors even where GCC's
   tuning prefers narrower ones. It may fuse, as its target can. */
/* { dg-require x86_64 } */
/* { dg-plugin-args "force" } */
/* { dg-options "-g -ffp-contract=fast -mprefer-vector-width=128" } */

__attribute__((target("arch=skylake-avx512"))) void scale_and_add(int n, const float *a, float *b) {
#pragma streamclk kernel
  for (int j = 0; j < n; j++)
    b[j] = a[j] * a[j] + b[j];
}

/* { dg-final { scan-assembler "vfmadd\[0-9\]*ps\[^\n\]*zmm" } } */
/* { dg-final { scan-assembler-not "__cpu_model" } } */

/* A mark with nothing to mark is an error, at every level of optimisation. */
/* { dg-variants "-O0" "-O2 -g" } */

// clang-format off
#pragma streamclk kernel /* { dg-error "nothing to mark" } */
int variable;

#pragma streamclk kernel /* { dg-error "nothing to mark" } */
void prototype(int n);

#pragma scop /* { dg-error "belong inside a function" } */

int array[4] __attribute__((streamclk_kernel)); /* { dg-error "only a function" } */

int statements(int n, float *a) {
#pragma streamclk kernel /* { dg-error "nothing to mark" } */
  a[0] = 1;
  for (int i = 0; i < n; i++)
    a[i] = 0;
#pragma streamclk kernel /* { dg-error "nothing to mark" } */
  int declared = n;
#pragma streamclk off /* { dg-error "nothing to mark" } */
  if (declared)
    a[1] = 1;
  {
#pragma streamclk kernel /* { dg-error "nothing to mark" } */
  }
#pragma streamclk kernel /* { dg-error "nothing to mark" } */
  return 0;
}

void unmatched(int n, float *a) {
#pragma endscop /* { dg-error "has no '#pragma scop'" } */
  for (int i = 0; i < n; i++) {
#pragma scop /* { dg-error "has no '#pragma endscop'" } */
    a[i] = 0;
  }
}

#pragma streamclk kernal /* { dg-error "unknown pragma" } */

/* A region that can be read but not modelled or guarded gets a warning at the construct. */
/* { dg-plugin-args "force isa=none" } */

// clang-format off
struct item { struct item *next; float value; };
__attribute__((pure)) int look_up(int);

void loops(int n, float *a, const int *starts, struct item *list) {
#pragma streamclk kernel
  for (int i = 0; a[i] > 0; i++) /* { dg-warning "exit depends on data" } */
    a[i] = 0;
#pragma streamclk kernel
  for (int i = 1; i < n; i *= 2) /* { dg-warning "evenly stepping counter" } */
    a[i] = 0;
#pragma streamclk kernel
  for (; list; list = list->next) /* { dg-warning "exit depends on data|evenly stepping" } */
    list->value = 0;
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = starts[i]; j < starts[i + 1]; j++) /* { dg-warning "depends? on data" } */
      a[j] += 1;
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i * i; j++) /* { dg-warning "not a linear function" } */
      a[j] += 1;
}

void accesses(int n, float *a, const float *b,  float ***cube, float **rows) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    a[i] = look_up(i); /* { dg-warning "'look_up' may read any memory" } */
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    a[i] = b[(int)a[i]]; /* { dg-warning "elements of 'b' are touched is only known" } */
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    cube[i][i][0] = 1; /* { dg-warning "not a fixed array" } */
#pragma streamclk kernel heap(off)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      rows[i][j] = rows[j][i]; /* { dg-warning "rows of 'rows' for overlap needs the heap" } */
}

/* What can throw keeps its loop as written. */
/* { dg-plugin-args "force isa=none" } */

struct guard {
  ~guard();
};

__attribute__((const)) int checked(int x);

void with_a_handler(int n, int *a) {
  guard g;
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    a[i] = checked(a[i]); /* { dg-warning "can throw" } */
}

void without_one(int n, int *a) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++)
    a[i] = checked(a[i]); /* { dg-warning "can throw" } */
}

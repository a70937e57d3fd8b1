/* The undefined-behaviour sanitizer's checks keep their loop as written. */
/* { dg-options "-fsanitize=signed-integer-overflow" } */

void increment(unsigned n, int *a) {
#pragma streamclk kernel
  for (unsigned i = 0; i < n; i++)
    a[i] += 1; /* { dg-warning "a sanitizer checks" } */
}

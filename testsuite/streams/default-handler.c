/* With no handler, a fault is printed with its place, and the program aborts. */
/* { dg-do run } */
/* { dg-shouldfail } */
#include <streamclk.h>

int main(int argc, char **argv) {
  int a[3] = {0};
  (void)argv;
  sclk_copy(a, sclk_view(a, argc));
  return 0;
}

/* { dg-final { scan-stderr "default-handler.c:9: streamclk: sclk_copy gives the shape" } } */

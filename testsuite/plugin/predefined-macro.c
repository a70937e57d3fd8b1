/* The plugin predefines __STREAMCLK__. */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2 -save-temps" } */
/* { dg-output "^loaded 1\n$" } */

#include <stdio.h>

int main(void) {
#ifdef __STREAMCLK__
  printf("loaded %d\n", __STREAMCLK__);
#endif
  return 0;
}

/* The last process goes wrong in the way that the argument names, while the others wait for it. */
#include <streamclk/shared.h>

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static sclk_kernel void count(sclk_inout int x) {
  x++;
}

static sclk_kernel void add(sclk_stream double x, sclk_reduce double r) {
  r += x;
}

static sclk_kernel void peak(sclk_stream double x, sclk_reduce double r) {
  r = x > r ? x : r;
}

/* The two calls have the same shapes, but not the same messages. */
static int reduce_differently(void) {
  sclk_shared sclk_memstream double a[6];
  double result;
  if (SCLK_MYPROC > 0)
    peak(a, result);
  else
    add(a, result);
  return result != 0;
}

static int finalise_early(void) {
  MPI_Init(NULL, NULL);
  if (SCLK_MYPROC > 0)
    sclk_barrier();
  return MPI_Finalize();
}

int main(int argc, char **argv) {
  if (argc > 1 && strcmp(argv[1], "kernel") == 0)
    return reduce_differently();
  if (argc > 1 && strcmp(argv[1], "finalise") == 0)
    return finalise_early();
  const char *way = argc > 1 && SCLK_MYPROC == SCLK_PROCS - 1 ? argv[1] : "";
  size_t columns = strcmp(way, "shape") == 0 ? 6 : argc > 2 ? (size_t)1 << 50 : 5;
#line 100
  sclk_shared sclk_memstream int a[4][columns];
  sclk_strict sclk_shared sclk_memstream int flag;
  a[strcmp(way, "index") == 0 ? 4 : 0][0] = 1;
  if (strcmp(way, "barrier") == 0)
    sclk_barrier();
  if (strcmp(way, "return") == 0)
    return 0;
  if (strcmp(way, "exit") == 0)
    exit(0);
  count(a);
  if (strcmp(way, "failure") == 0)
    exit(3);
  if (SCLK_MYPROC == SCLK_PROCS - 1)
    flag = 1;
  while (!flag)
    continue;
}

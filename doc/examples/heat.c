/* Heat spreads through a plate whose top edge is held hot, until little changes any more. Each
   process holds some of the rows, and any number of them prints the same digits.

     gcc -O2 $(pkg-config --cflags streamclk-mpi) heat.c -o heat $(pkg-config --libs streamclk-mpi)
     ./heat [SIZE]
     mpirun -n 4 ./heat [SIZE]  */

#include <streamclk/shared.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static sclk_kernel void start(sclk_out double t) {
  t = sclk_index(0) == 0 ? 100 : 0;
}

static sclk_kernel void relax(sclk_stream double t, sclk_out double next,
                              sclk_accumulate(max) double change) {
  next = (sclk_at(t, -1, 0) + sclk_at(t, 1, 0) + sclk_at(t, 0, -1) + sclk_at(t, 0, 1)) / 4;
  change = fabs(next - t);
}

static sclk_kernel void add(sclk_stream double t, sclk_reduce double sum) {
  sum += t;
}

/* Returns the number of steps. The edges are the kernel's margin, and so keep their values. */
static int settle(size_t n, sclk_shared sclk_memstream double plate[n][n]) {
  sclk_shared sclk_memstream double other[n][n];
  sclk_copy(other, plate);
  int steps = 0;
  for (double change = 1; change > 0.25; steps += 2) {
    change = 0;
    relax(plate, other, change);
    relax(other, plate, change);
  }
  return steps;
}

int main(int argc, char **argv) {
  long n = argc > 1 ? atol(argv[1]) : 200;
  if (n < 3) {
    fprintf(stderr, "usage: heat [SIZE], with a size of 3 or more\n");
    return 2;
  }
  sclk_shared sclk_memstream double plate[n][n];
  start(plate);
  int steps = settle(n, plate);
  double sum;
  add(plate, sum);
  if (SCLK_MYPROC == 0)
    printf("after %d steps: %.17g on average, %.17g just under the top, %.17g in the middle\n",
           steps, sum / (double)(n * n), plate[1][n / 2], plate[n / 2][n / 2]);
  return 0;
}

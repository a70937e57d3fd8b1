/* Times a step on a periodic grid in three ways, which must give the same bits: on shared
   memstreams, on private ones (on one process only), and by hand with MPI. A benchmark defines:

     ROWS, ROW     the number of rows, and the extents of one, such as [256][256]
     fill(a)       a kernel that makes the starting values
     step(a, b)    a kernel that reads one row to either side
     by_hand       the same in plain C, on some of the rows of arrays that have a ghost row at each
   end

   With the argument `memory SCALE` it takes two shared steps on SCALE times the rows instead, and
   prints how far any process's resident memory rose. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
  ROUNDS = 15,
  PAIRS_OF_STEPS = 2
};

typedef double row ROW;

static int rank, count;

static double largest_of_all(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

#define TIME(best, pair_of_steps)                                                                  \
  do {                                                                                             \
    MPI_Barrier(MPI_COMM_WORLD);                                                                   \
    double start = MPI_Wtime();                                                                    \
    for (int pair = 0; pair < PAIRS_OF_STEPS; pair++)                                              \
      pair_of_steps;                                                                               \
    double seconds = largest_of_all(MPI_Wtime() - start) / (2 * PAIRS_OF_STEPS);                   \
    (best) = seconds < (best) ? seconds : (best);                                                  \
  } while (0)

/* The ghost rows travel while the interior is computed. */
static void step_by_hand(int rows, row *from, row *to) {
  int above = (rank + count - 1) % count, below = (rank + 1) % count, size = sizeof(row);
  MPI_Request requests[4];
  MPI_Irecv(from[0], size, MPI_BYTE, above, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(from[rows + 1], size, MPI_BYTE, below, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(from[rows], size, MPI_BYTE, below, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(from[1], size, MPI_BYTE, above, 1, MPI_COMM_WORLD, &requests[3]);
  by_hand(2, rows, from, to);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  by_hand(1, 2, from, to);
  by_hand(rows, rows + 1, from, to);
}

#define STEP(from, to) step(sclk_bounded(from, SCLK_PERIODIC), to)

static int compare_speeds(void) {
  int rows = ROWS / count, first = rank * rows;
  sclk_shared sclk_memstream double a[ROWS] ROW, b[ROWS] ROW;
  sclk_memstream double own_a[ROWS] ROW, own_b[ROWS] ROW;
  row *hand_a = calloc(rows + 2, sizeof(row)), *hand_b = calloc(rows + 2, sizeof(row));
  row *result = malloc(ROWS * sizeof(row));
  fill(a);
  fill(own_a);
  sclk_copy(sclk_view(result, ROWS), a);
  memcpy(hand_a + 1, result + first, rows * sizeof(row));

  double shared = 1e9, unshared = 1e9, hand = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    TIME(shared, (STEP(a, b), STEP(b, a)));
    TIME(hand, (step_by_hand(rows, hand_a, hand_b), step_by_hand(rows, hand_b, hand_a)));
    if (count == 1)
      TIME(unshared, (STEP(own_a, own_b), STEP(own_b, own_a)));
  }
  sclk_copy(sclk_view(result, ROWS), a);
  int differs = memcmp(hand_a + 1, result + first, rows * sizeof(row)) != 0;
  if (count == 1) {
    sclk_copy(sclk_view(hand_a, ROWS), own_a);
    differs |= memcmp(hand_a, result, ROWS * sizeof(row)) != 0;
    printf("%.2f ms a step, %.0f%% of the unshared speed, %.0f%% of the hand-written\n",
           1e3 * shared, 100 * unshared / shared, 100 * hand / shared);
  } else if (rank == 0) {
    printf("%.2f ms a step, %.0f%% of the hand-written speed\n", 1e3 * shared, 100 * hand / shared);
  }
  if (differs)
    puts("error: the results differ");
  return differs;
}

static double peak_mebibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (double)usage.ru_maxrss / 1024;
}

static int measure_memory(int scale) {
  double before = peak_mebibytes();
  sclk_shared sclk_memstream double a[scale * ROWS] ROW, b[scale * ROWS] ROW;
  fill(a);
  STEP(a, b);
  STEP(b, a);
  double rise = largest_of_all(peak_mebibytes() - before), whole = 2.0 * sizeof a / (1 << 20);
  if (rank == 0)
    printf("%.1f MiB resident, for a share of %.1f of %.1f\n", rise, whole / count, whole);
  return 0;
}

int main(int argc, char **argv) {
  rank = SCLK_MYPROC;
  count = SCLK_PROCS;
  return argc == 3 ? measure_memory(atoi(argv[2])) : compare_speeds();
}

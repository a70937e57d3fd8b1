/* A program that starts MPI, uses it and ends it itself, with threads in each process. It also
   counts the library's messages, through MPI's profiling interface, against the manual's formula.
   { dg-do run } { dg-options -fopenmp } { dg-processes 2 3 4 } { dg-plugin-args isa=none }
   { dg-env OMP_NUM_THREADS 2 } { dg-env OMP_WAIT_POLICY passive }
   { dg-final { scan-assembler GOMP_parallel } }
   { dg-final { scan-assembler sclk_shared_call_on_threads_ } } */
#include <streamclk/shared.h>

#include "testsuite/streams/aux/expect.h"

#include <mpi.h>

typedef struct {
  long messages;
  long bytes;
  long agreements;
  long totals_passed;
  long broadcasts;
  long gathers;
} traffic;

static traffic sent;
static void (*while_travelling)(void);

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  sent.messages++;
  sent.bytes += count;
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  sent.totals_passed++;
  return PMPI_Send(data, count, type, to, tag, comm);
}

int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  sent.broadcasts++;
  return PMPI_Bcast(data, count, type, root, comm);
}

int MPI_Allgather(const void *from, int count, MPI_Datatype type, void *to, int to_count,
                  MPI_Datatype to_type, MPI_Comm comm) {
  sent.gathers++;
  return PMPI_Allgather(from, count, type, to, to_count, to_type, comm);
}

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  static _Atomic int threads_inside;
  EXPECT(threads_inside++ == 0);
  sent.agreements++;
  int outcome = PMPI_Allreduce(from, to, count, type, op, comm);
  threads_inside--;
  return outcome;
}

/* Halos seem not to arrive until they are waited for, as on a slow network. */
int MPI_Testall(int count, MPI_Request *requests, int *done, MPI_Status *statuses) {
  (void)count, (void)requests, (void)statuses;
  *done = 0;
  return MPI_SUCCESS;
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses) {
  void (*action)(void) = while_travelling;
  while_travelling = NULL;
  if (action)
    action();
  return PMPI_Waitall(count, requests, statuses);
}

#define EXPECT_TRAFFIC(calls, ...)                                                                 \
  do {                                                                                             \
    sent = (traffic){0};                                                                           \
    calls;                                                                                         \
    EXPECT(SCLK_PROCS == 1 || memcmp(&sent, &(traffic){__VA_ARGS__}, sizeof sent) == 0);           \
  } while (0)

static sclk_kernel void noise(sclk_out double r) {
  r = 1 + sclk_random(1, 0);
}

static sclk_kernel void step(sclk_stream double x, sclk_out double r) {
  r = sclk_at(x, -2, 0) + sclk_at(x, 1, 1) / x;
}

static sclk_kernel void add(sclk_stream double x, sclk_reduce double sum) {
  sum += x;
}

static sclk_kernel void peak(sclk_stream double x, sclk_reduce double top) {
  top = x > top ? x : top;
}

/* Pushes in a loop keep it from being fused. */
static sclk_kernel void spread(sclk_stream double x, sclk_mout double r, sclk_reduce double sum) {
  sum += x;
  for (r = x; r > 1.9; r -= 0.07)
    sclk_push(r);
}

enum {
  ROWS = 600,
  COLUMNS = 1000,
  ROW_BYTES = sizeof(double[COLUMNS])
};

static double own[ROWS][COLUMNS], own_result[ROWS][COLUMNS];

static void count_messages(sclk_shared double a[ROWS][COLUMNS],
                           sclk_shared double b[ROWS][COLUMNS]) {
  long has_next = SCLK_MYPROC + 1 < SCLK_PROCS, has_previous = SCLK_MYPROC > 0;
  long neighbours = has_next + has_previous, halo_bytes = (2 * has_next + has_previous) * ROW_BYTES;
  sclk_stream double t[];
  double result;
  EXPECT_TRAFFIC(noise(a), .agreements = 2);
  EXPECT_TRAFFIC(step(a, b), neighbours, halo_bytes, .agreements = 2);
  EXPECT_TRAFFIC(step(sclk_bounded(a, SCLK_PERIODIC), b), 2, 3 * ROW_BYTES, .agreements = 2);
  EXPECT_TRAFFIC((step(a, t), step(t, b)), neighbours, 2 * halo_bytes, .agreements = 2);
  EXPECT_TRAFFIC(add(a, result), .agreements = 2, .totals_passed = has_next, .broadcasts = 1);
  EXPECT_TRAFFIC(peak(a, result), .agreements = 2, .gathers = 1);
}

static void note_interior(void) {
  int first = SCLK_MYPROC * ROWS / SCLK_PROCS, end = (SCLK_MYPROC + 1) * ROWS / SCLK_PROCS;
  EXPECT(own_result[first + 2][5] > 0 && own_result[end - 2][5] > 0);
  EXPECT(own_result[first + 1][5] == 0 && own_result[end - 1][5] == 0);
}

/* All but the rows that read a halo are done before it is waited for. */
static void halos_travel_meanwhile(sclk_shared double a[ROWS][COLUMNS]) {
  while_travelling = note_interior;
  step(sclk_bounded(a, SCLK_PERIODIC), own_result);
  EXPECT(SCLK_PROCS == 1 || !while_travelling);
}

int main(int argc, char **argv) {
  int provided, rank, count, got = -1;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  if (rank == 0)
    EXPECT(SCLK_MYPROC == 0 && SCLK_PROCS == count);
  MPI_Request request;
  MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);

  sclk_shared sclk_memstream double a[ROWS][COLUMNS], b[ROWS][COLUMNS];
  count_messages(a, b);
  halos_travel_meanwhile(a);

  sclk_stream double t[], u[];
  double sum, own_sum;
  noise(own);
  step(own, t);
  add(t, own_sum);
  step(a, u);
  add(u, sum);
  EXPECT(sum == own_sum);

  sclk_stream double pushed[], own_pushed[];
  spread(a, pushed, sum);
  spread(own, own_pushed, own_sum);
  EXPECT(sum == own_sum);
  add(pushed, sum);
  add(own_pushed, own_sum);
  EXPECT(sum == own_sum);

  int wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
  for (int i = 0; i < ROWS; i += 20) {
    wrong += a[i][rank] != own[i][rank];
    b[i][rank] = i;
  }
  sclk_barrier();
  EXPECT(wrong == 0 && b[ROWS - 20][count - 1] == ROWS - 20);

#pragma omp parallel for
  for (int i = 0; i < 20; i++) {
    sclk_barrier();
  }

  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % count, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(got == (rank + count - 1) % count);
  MPI_Finalize();
  return failures;
}

/* Layouts, and reading and writing single elements from any process.
   { dg-do run } { dg-variants "-O0" "-O2 -g" } { dg-processes 2 3 4 } */
#include <streamclk/shared.h>

#include "testsuite/streams/aux/expect.h"

#include <complex.h>

static int next_process(void) {
  return (SCLK_MYPROC + 1) % SCLK_PROCS;
}

static void rows_are_split_evenly(int n) {
  sclk_shared sclk_memstream int a[n][3];
  int held[4] = {0};
  for (int i = 0; i < n; i++) {
    EXPECT(sclk_owner(a, i, 0) == sclk_owner(a, i, 2) && sclk_owner(a, i) == sclk_owner(a[i], 1));
    EXPECT(i == 0 || sclk_owner(a, i, 0) >= sclk_owner(a, i - 1, 0));
    EXPECT(a[i][1] == 0);
    held[sclk_owner(a, i, 0)]++;
  }
  for (int p = 0; p < SCLK_PROCS; p++)
    EXPECT(held[p] == n / SCLK_PROCS + (p < n % SCLK_PROCS));
  EXPECT(sclk_dim(a, 0) == (size_t)n && sclk_count(a) == 3U * n && sizeof a == 12U * n);
}

/* Each element is written by the process after its owner, and read by all. */
static void write_and_read(sclk_shared sclk_memstream long a[SCLK_ANY][SCLK_ANY]) {
  for (size_t i = 0; i < sclk_dim(a, 0); i++)
    for (size_t j = 0; j < sclk_dim(a, 1); j++)
      if (sclk_owner(a, i, j) == next_process())
        a[i][j] = (long)(100 * i + j);
  sclk_barrier();
  for (size_t i = 0; i < sclk_dim(a, 0); i++)
    for (size_t j = 0; j < sclk_dim(a, 1); j++)
      EXPECT(a[i][j] == (long)(100 * i + j));
}

static void blocks_are_dealt(int block) {
  sclk_shared_by(block) sclk_memstream long a[SCLK_PROCS][5];
  for (int i = 0; i < SCLK_PROCS; i++)
    for (int j = 0; j < 5; j++)
      EXPECT(sclk_owner(a, i, j) == (block ? (5 * i + j) / block % SCLK_PROCS : 0));
  write_and_read(a);
}

static void dynamic_shapes(void) {
  sclk_shared sclk_memstream long rows[SCLK_ANY][SCLK_ANY] = sclk_alloc(sizeof(long), 6, 4);
  write_and_read(rows);
  sclk_reshape(rows, 2, 12);
  EXPECT(rows[1][5] == 401);

  sclk_shared sclk_memstream long flat[SCLK_ANY] = sclk_all_alloc(5, 3 * sizeof(long));
  EXPECT(sclk_count(flat) == 15);
  for (int i = 0; i < 15; i++)
    EXPECT(sclk_owner(flat, i) == i / 3 % SCLK_PROCS);

  sclk_memstream sclk_shared long blocks[SCLK_ANY][SCLK_ANY] = sclk_all_alloc(7, 2 * sizeof(long));
  EXPECT(sclk_dim(blocks, 0) == 7 && sclk_owner(blocks, 6, 1) == 6 % SCLK_PROCS);
  write_and_read(blocks);
}

typedef struct {
  char tag;
  double position[3];
  float complex phase;
  unsigned flags : 3;
} body;

static double height(body b) {
  return b.position[2];
}

/* A process sees its own accesses in order, with no barrier. */
static void every_kind_of_access(void) {
  sclk_shared_by(1) sclk_memstream body bodies[SCLK_PROCS];
  sclk_shared sclk_memstream unsigned char bytes[SCLK_PROCS][2];
  sclk_shared sclk_memstream _Bool flags[SCLK_PROCS];
  int p = next_process(), calls = 0;
  bodies[p] = (body){'a', {1, 2, 3}, 1 + 2 * I, 5};
  bodies[p].position[2] *= 1.5;
  __imag__ bodies[p].phase = 4;
  EXPECT(bodies[p].tag++ == 'a' && ++bodies[p].tag == 'c' && bodies[p].position[0]-- == 1);
  EXPECT(height(bodies[p]) == 4.5 && bodies[p].phase == 1 + 4 * I && bodies[p].flags == 5);
  bytes[p][0] = bytes[p][1] = 255;
  bytes[p][calls++] += 2;
  EXPECT(calls == 1 && bytes[p][0] == 1 && bytes[p][bytes[p][0]]++ == 255 && bytes[p][1] == 0);
  flags[p] |= 2;
  int sized[bytes[p][0] + 1];
  EXPECT(flags[p] && sizeof sized == 2 * sizeof(int));
  sclk_barrier();
  EXPECT(bodies[SCLK_MYPROC].position[0] == 0 && bodies[0].tag == 'c');
}

static void add_to(sclk_shared sclk_memstream int total, int amount) {
  total += amount;
}

static int last_of(int n, sclk_shared const sclk_memstream int row[n]) {
  return row[n - 1];
}

static void single_elements_and_parameters(void) {
  sclk_shared sclk_memstream int total = 7;
  sclk_shared_by(2) sclk_memstream int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
  EXPECT(sclk_owner(total) == 0 && last_of(3, table[1]) == 6);
  for (int p = 0; p < SCLK_PROCS; p++) {
    if (p == SCLK_MYPROC) {
      add_to(total, 2);
      add_to(table[0][2], 1);
    }
    sclk_barrier();
  }
  int nested(void) {
    return table[0][2];
  }
  EXPECT(total == 7 + 2 * SCLK_PROCS && nested() == 3 + SCLK_PROCS);
}

/* A token goes round. Its strict write completes the relaxed ones before it. */
static void strict_accesses_keep_order(void) {
  sclk_strict sclk_shared sclk_memstream int turn;
  sclk_shared sclk_memstream int notes[SCLK_PROCS];
  for (int round = 0; round < 3; round++) {
    int mine = round * SCLK_PROCS + SCLK_MYPROC;
    while (turn != mine)
      continue;
    EXPECT(notes[SCLK_MYPROC] == mine);
    notes[next_process()] = mine + 1;
    turn = mine + 1;
  }
}

static void indices_are_checked(int n, sclk_shared sclk_memstream int a[n][3]) {
  sclk_shared sclk_memstream int b[2][3];
  int value = 1;
  EXPECT_FAULT(SCLK_ERROR_RANGE, "index 3 is out of range: dimension 1 of 'b' has the extent 3",
               b[0][hidden(3)] += 5);
  EXPECT(faults.line >= __LINE__ - 2 && b[1][0] == 0);
  EXPECT_FAULT(SCLK_ERROR_RANGE, "index -1 is out of range: dimension 0 of 'a'",
               value = a[hidden(-1)][hidden(9)]);
  EXPECT(value == 0);
  EXPECT_FAULT(SCLK_ERROR_RANGE, "exceed those of its argument", a[n - 1][0] = 1);
  EXPECT_FAULT(SCLK_ERROR_RANGE, "index 2", value = sclk_owner(b, hidden(2), 0));
}

int main(void) {
  for (int n = 0; n < 11; n += n + 1)
    rows_are_split_evenly(n);
  for (int block = 0; block < 50; block += 2 * block + 1)
    blocks_are_dealt(block);
  dynamic_shapes();
  every_kind_of_access();
  single_elements_and_parameters();
  strict_accesses_keep_order();
  sclk_shared sclk_memstream int small[2][3];
  indices_are_checked(hidden(3), small);
  return failures;
}

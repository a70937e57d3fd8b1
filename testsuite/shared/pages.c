/* A process is charged for its share and for what it fetches, not for the whole array. The limit on
   data counts the same pages as strict overcommit does. The arrays here have many pages, so a call
   crashes if it writes to one that it has not opened.
   { dg-do run } { dg-variants "-O0" "-O2" } { dg-processes 4 } { dg-plugin-args isa=none } */
#include <streamclk/shared.h>

#include "testsuite/streams/aux/expect.h"

#include <sys/resource.h>

enum {
  ROWS = 2048,
  COLUMNS = 2048,
  VAST_ROWS = 1 << 16,
  VAST_KIB = sizeof(int[VAST_ROWS][COLUMNS]) / 1024
};

static sclk_kernel void number(sclk_out int r) {
  r = (int)sclk_index(0);
}

static sclk_kernel void sides(sclk_stream int x, sclk_out int r) {
  r = sclk_at(x, -1, 0) + sclk_at(x, 1, 0);
}

static sclk_kernel void add(sclk_stream int x, sclk_reduce int sum) {
  sum += x;
}

static rlim_t data_kib(void) {
  char line[200];
  unsigned long kib = 0;
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) && sscanf(line, "VmData: %lu", &kib) != 1)
    continue;
  fclose(status);
  return kib;
}

#define SPARSELY(a) sclk_slice(a, 0, VAST_ROWS, VAST_ROWS / 8, 0, 3, 1)

static void only_the_share_counts(void) {
  struct rlimit before, limit;
  getrlimit(RLIMIT_DATA, &before);
  limit = before;
  if (SCLK_PROCS > 2)
    limit.rlim_cur = (data_kib() + VAST_KIB / 2) * 1024;
  EXPECT(setrlimit(RLIMIT_DATA, &limit) == 0);
  sclk_shared int a[VAST_ROWS][COLUMNS] = {0};
  number(SPARSELY(a));
  sides(sclk_bounded(SPARSELY(a), SCLK_PERIODIC), SPARSELY(a));
  EXPECT(a[0][2] == 7 + 1 && a[VAST_ROWS / 2][0] == 3 + 5);
  setrlimit(RLIMIT_DATA, &before);
}

static void every_write_finds_its_page(void) {
  sclk_shared int a[ROWS][COLUMNS], sums[ROWS][2], given[ROWS] = {[ROWS - 1] = 5};
  sclk_shared_by(5) int dealt[ROWS][2];
  number(sclk_slice(a, 0, ROWS, 1, 0, 2, 1));
  add(sclk_slice(a, 0, ROWS, 1, 0, 4, 1), sums);
  EXPECT(sums[ROWS - 1][0] == 2 * (ROWS - 1) && given[ROWS - 1] == 5);
  sides(sums, dealt);
  EXPECT(dealt[9][0] == 2 * (8 + 10));
}

#define TURNED(a) sclk_strided(a, 4, 1, ROWS, COLUMNS)

/* More stretches than are opened one by one. They are given back after each call. */
static void many_stretches(void) {
  sclk_shared int flat[ROWS * COLUMNS], turned[4][ROWS];
  number(turned);
  sclk_copy(TURNED(flat), turned);
  sides(sclk_bounded(TURNED(flat), SCLK_EDGE), turned);
  EXPECT(flat[COLUMNS + 3] == 3 && turned[2][ROWS - 1] == 1 + 3 && turned[3][0] == 2 + 3);
}

int main(void) {
  only_the_share_counts();
  every_write_finds_its_page();
  many_stretches();
  return failures;
}

/* Work that a graph does not do. `counted` says that it is const, so that it may be called, and
   counts its calls all the same. */
/* { dg-do run } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force" } since 16-byte vectors gain nothing on the guarded stores */
/* { dg-additional-sources "aux/counted.c" } */

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../streams/aux/expect.h"

enum {
  N = 256
};

double counted(double x, int kind) __attribute__((const));
extern volatile int calls[5];

enum {
  UNIFORM,
  SHARED,
  UNUSED,
  RARE,
  MATH
};

sclk_block void first(double p, double x, sclk_export double a, sclk_export double spare) {
  a = counted(counted(p, UNIFORM) + 1, UNIFORM) * counted(x, SHARED);
  spare = counted(x, UNUSED);
}

sclk_block sclk_preds(first) void second(double p, double x, double a, sclk_out double r) {
  if (x == 100)
    r = counted(a, RARE);
  else if (x > 1)
    r = tgamma(p) * tgamma(x) + tgamma(x) / 2;
  else
    r = a + counted(x, SHARED);
}

sclk_graph(second) static void thrifty(double p, sclk_stream double x, sclk_out double r);

__attribute__((noipa)) static void run(int n, double p, double x[n], double r[n]) {
  thrifty(p, x, r); /* { dg-optimized "rebuilt: 'thrifty'" } */
}

static void check_calls(void) {
  double x[N], r[N];
  for (int i = 0; i < N; i++)
    x[i] = i;
  run(0, 3, x, r);
  EXPECT(calls[UNIFORM] == 0);
  run(N, 3, x, r);
  EXPECT(r[1] == 5 && r[2] == 7 && r[100] == 400);
  EXPECT(calls[UNIFORM] == 2 && calls[SHARED] == N && calls[UNUSED] == 0 && calls[RARE] == 1);
  EXPECT(calls[MATH] > N - 4 && calls[MATH] <= N + 1);
}

sclk_block void guarded(const int *table, int k, sclk_out int r, sclk_inout char seen) {
  if (k > 0) {
    r = table[k] / k;
    seen += 1;
  }
}

sclk_graph(guarded) static void careful(const int *table, sclk_stream int k, sclk_out int r,
                                        sclk_inout char seen);

/* From the middle of a vector on, the outputs are read-only and the offsets are wild. */
static void check_untaken_branches(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *memory = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + page, page, PROT_READ);
  mprotect(memory + 3 * page, page, PROT_READ);
  int table[3] = {0, 5, 8}, k[N], taken = 99, *r = (int *)(memory + page) - taken;
  char *seen = memory + 3 * page - taken;
  for (int i = 0; i < N; i++)
    k[i] = i < taken ? i % 3 : i % 2 * -100000000;
  careful(table, k, sclk_view(r, N), sclk_view(seen, N)); /* { dg-optimized "vectors of" } */
  for (int i = 0; i < N; i++)
    EXPECT(r[i] == (k[i] > 0 ? 6 - k[i] : 0) && seen[i] == (k[i] > 0));
}

int main(void) {
  check_calls();
  check_untaken_branches();
  return failures;
}

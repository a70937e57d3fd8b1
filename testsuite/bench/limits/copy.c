/* How fast this machine copies memory: the limit for what streams through it. The rate counts the
 * bytes read and the bytes written. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void copy(size_t n, const void *from, void *to) {
  memcpy(to, from, n);
}

int main(void) {
  int n = bench_size(1000, 400000, 128000000);
  void *from = bench_bytes(n, BENCH_INPUT), *to = bench_bytes(n, BENCH_OUTPUT);
  while (bench_repeat())
    copy(n, from, to);
  bench_work(2.0 * n, "B");
  return bench_report();
}

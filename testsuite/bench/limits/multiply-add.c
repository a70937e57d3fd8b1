/* How fast this machine multiplies and adds doubles held in registers: the limit for products. */

#include "testsuite/bench/bench.h"

#if defined __AVX512F__
#define LANES 8
#elif defined __AVX__
#define LANES 4
#else
#define LANES 2
#endif

/* Enough independent chains to hide the latency, and few enough to stay in 16 registers. */
enum {
  CHAINS = 14,
  MOST_LANES = 8
};

typedef double vector __attribute__((vector_size(LANES * sizeof(double)), aligned(8)));

BENCH_KERNEL void iterate(int steps, double factor, double term, double *values) {
  for (int part = 0; part < MOST_LANES / LANES; part++) {
    vector chain[CHAINS];
    for (int c = 0; c < CHAINS; c++)
      chain[c] = *(vector *)&values[c * MOST_LANES + part * LANES];
    for (int t = 0; t < steps; t++) {
#pragma GCC unroll 14
      for (int c = 0; c < CHAINS; c++)
        chain[c] = chain[c] * factor + term;
    }
    for (int c = 0; c < CHAINS; c++)
      *(vector *)&values[c * MOST_LANES + part * LANES] = chain[c];
  }
}

int main(void) {
  int steps = bench_count(100, 100000, 5000000);
  double *values = bench_doubles(CHAINS * MOST_LANES, BENCH_OUTPUT);
  while (bench_repeat())
    iterate(steps, 0.9999999, 1e-7, values);
  bench_work(2.0 * steps * CHAINS * MOST_LANES, "FLOP");
  return bench_report();
}

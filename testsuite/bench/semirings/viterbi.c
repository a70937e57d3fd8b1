/* The score of the likeliest path to each state of a hidden Markov model, at each step. */

#include "testsuite/bench/bench.h"

BENCH_KERNEL void decode(int steps, int n, float move[n][n], float emit[steps][n],
                         float score[steps][n]) {
#pragma streamclk kernel
  for (int t = 1; t < steps; t++)
    for (int to = 0; to < n; to++) {
      float best = -INFINITY;
      for (int from = 0; from < n; from++) {
        float path = score[t - 1][from] + move[from][to];
        best = path > best ? path : best;
      }
      score[t][to] = best + emit[t][to];
    }
}

int main(void) {
  int steps = bench_count(8, 200, 2000), n = bench_size(10, 90, 400);
  void *move = bench_floats(n * n, BENCH_INPUT), *emit = bench_floats(steps * n, BENCH_INPUT),
       *score = bench_floats(steps * n, BENCH_OUTPUT);
  while (bench_repeat())
    decode(steps, n, move, emit, score);
  bench_work((double)steps * n * n, "step");
  return bench_report();
}

/* A filter that is given one sample at a time, against a hand-written step with a ring buffer. The
   including file defines DOWN and TAPS. */
#include "testsuite/bench/nodes/stage.h"

#ifdef __STREAMCLK__

DEFINE_STAGE(filter, 1, DOWN, TAPS)

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  RUN_IN_PIECES(filter, 1, h, samples, count, results, count / DOWN);
}

#else

/* Each sample is stored twice, so that the window is always in one piece. */
typedef struct {
  float samples[2 * TAPS];
  unsigned next;
} ring;

BENCH_KERNEL static bool step(ring *past, const float *h, float x, float *y) {
  unsigned at = past->next++ % TAPS;
  past->samples[at] = past->samples[at + TAPS] = x;
  if (at % DOWN != 0)
    return false;
  float sum = 0;
  for (int k = 0; k < TAPS; k++)
    sum += h[k] * past->samples[at + 1 + k];
  *y = sum;
  return true;
}

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  ring past = {0};
  for (size_t i = 0; i < count; i++)
    results += step(&past, h, samples[i], results);
}

#endif

int main(void) {
  size_t count = (size_t)bench_count(2, 8, 16) * PIECE;
  float *h = bench_floats(TAPS, BENCH_INPUT);
  float *samples = bench_floats(count, BENCH_INPUT);
  float *results = bench_floats(count / DOWN, BENCH_OUTPUT);
  while (bench_repeat())
    run(h, samples, count, results);
  bench_work((double)count, "sample");
  return bench_report();
}

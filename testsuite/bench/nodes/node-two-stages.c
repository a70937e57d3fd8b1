/* Two 256-tap filters in a row, on a whole stream. Compare the builds streamclk and
   streamclk-threads, with OMP_NUM_THREADS=2. */

#include "testsuite/bench/nodes/stage.h"

enum {
  TAPS = 256
};

DEFINE_STAGE(filter, 1, 1, TAPS)

#ifdef __STREAMCLK__

static sclk_node void both(const float *h, sclk_stream float x, sclk_out float y) {
  float between;
  filter(h, x, between);
  filter(h + TAPS, between, y);
}

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  both(h, sclk_view(samples, count), sclk_view(results, count));
}

#else

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  static history past[2];
  static float between[PIECE];
  clear_history(&past[0], TAPS);
  clear_history(&past[1], TAPS);
  for (size_t done = 0; done < count; done += PIECE) {
    filter(&past[0], h, samples + done, PIECE, between);
    filter(&past[1], h + TAPS, between, PIECE, results + done);
  }
}

#endif

int main(void) {
  size_t count = (size_t)bench_count(2, 64, 512) * PIECE;
  float *h = bench_floats(2 * TAPS, BENCH_INPUT);
  float *samples = bench_floats(count, BENCH_INPUT);
  float *results = bench_floats(count, BENCH_OUTPUT);
  while (bench_repeat())
    run(h, samples, count, results);
  bench_work((double)count, "sample");
  return bench_report();
}

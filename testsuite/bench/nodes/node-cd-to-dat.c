/* 44.1 kHz to 48 kHz in four polyphase stages of 32 taps a phase, in pieces of 4,096. */

#include "testsuite/bench/nodes/stage.h"

enum {
  TAPS = 32
};

DEFINE_STAGE(first, 2, 1, TAPS)
DEFINE_STAGE(second, 4, 3, TAPS)
DEFINE_STAGE(third, 5, 7, TAPS)
DEFINE_STAGE(fourth, 4, 7, TAPS)

#ifdef __STREAMCLK__

static sclk_node void cd_to_dat(const float *h, sclk_stream float x, sclk_out float y) {
  float a, b, c;
  first(h, x, a);
  second(h + 2 * TAPS, a, b);
  third(h + 6 * TAPS, b, c);
  fourth(h + 11 * TAPS, c, y);
}

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  RUN_IN_PIECES(cd_to_dat, PIECE, h, samples, count, results, 2 * count);
}

#else

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  static history past[4];
  static float a[3 * PIECE], b[3 * PIECE];
  for (int i = 0; i < 4; i++)
    clear_history(&past[i], TAPS);
  for (size_t done = 0; done < count; done += PIECE) {
    long made = first(&past[0], h, samples + done, PIECE, a);
    made = second(&past[1], h + 2 * TAPS, a, made, b);
    made = third(&past[2], h + 6 * TAPS, b, made, a);
    results += fourth(&past[3], h + 11 * TAPS, a, made, results);
  }
}

#endif

int main(void) {
  size_t count = (size_t)bench_count(2, 8, 16) * PIECE;
  float *h = bench_floats(15 * TAPS, BENCH_INPUT);
  float *samples = bench_floats(count, BENCH_INPUT);
  float *results = bench_floats(2 * count, BENCH_OUTPUT);
  while (bench_repeat())
    run(h, samples, count, results);
  bench_work((double)count, "sample");
  return bench_report();
}

/* An FM receiver in pieces of 4,096: a 64-tap channel filter that decimates by 4, a discriminator,
   de-emphasis by feedback, and a 64-tap audio filter that decimates by 4 again. */

#include "testsuite/bench/nodes/stage.h"

enum {
  TAPS = 64
};

typedef struct {
  float i, q;
} sample;

DEFINE_STAGE(decimate, 1, 4, TAPS)

static inline float discriminate(float i, float q, float last_i, float last_q) {
  return (q * last_i - i * last_q) / (i * i + q * q + 1e-6f);
}

#ifdef __STREAMCLK__

static sclk_node void receive(const float *h, sclk_stream sample x, sclk_out float y) {
  float i, q;
  decimate(h, x.i, i);
  decimate(h, x.q, q);
  float tone = discriminate(i, q, sclk_fby(0, i), sclk_fby(0, q));
  float soft = 0.1f * tone + 0.9f * sclk_fby(0, soft);
  decimate(h + TAPS, soft, y);
}

BENCH_KERNEL static void run(const float *h, const sample *samples, size_t count, float *results) {
  RUN_IN_PIECES(receive, PIECE, h, samples, count, results, count / 16);
}

#else

BENCH_KERNEL static void run(const float *h, const sample *samples, size_t count, float *results) {
  static history past[3];
  static float raw_i[PIECE], raw_q[PIECE], i[PIECE / 4], q[PIECE / 4], soft[PIECE / 4];
  for (int stage = 0; stage < 3; stage++)
    clear_history(&past[stage], TAPS);
  float last_i = 0, last_q = 0, last_soft = 0;
  for (size_t done = 0; done < count; done += PIECE) {
    for (int n = 0; n < PIECE; n++) {
      raw_i[n] = samples[done + n].i;
      raw_q[n] = samples[done + n].q;
    }
    decimate(&past[0], h, raw_i, PIECE, i);
    decimate(&past[1], h, raw_q, PIECE, q);
    for (int n = 0; n < PIECE / 4; n++) {
      soft[n] = last_soft = 0.1f * discriminate(i[n], q[n], last_i, last_q) + 0.9f * last_soft;
      last_i = i[n];
      last_q = q[n];
    }
    results += decimate(&past[2], h + TAPS, soft, PIECE / 4, results);
  }
}

#endif

int main(void) {
  size_t count = (size_t)bench_count(2, 8, 16) * PIECE;
  float *h = bench_floats(2 * TAPS, BENCH_INPUT);
  sample *samples = bench_floats(2 * count, BENCH_INPUT);
  float *results = bench_floats(count / 16, BENCH_OUTPUT);
  while (bench_repeat())
    run(h, samples, count, results);
  bench_work((double)count, "sample");
  return bench_report();
}

/* The benchmark of one filter, whose UP, DOWN and TAPS the including file defines. Its peers are
   plain C, a hand-written vector loop across outputs, liquid-dsp and VOLK. */
#include "testsuite/bench/nodes/stage.h"

#if defined LIQUID
#include <liquid/liquid.h>
#elif defined VOLK
#include <volk/volk.h>
#endif

DEFINE_STAGE(filter, UP, DOWN, TAPS)

#if defined __STREAMCLK__

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  RUN_IN_PIECES(filter, PIECE, h, samples, count, results, count / DOWN * UP);
}

#elif defined LIQUID

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  float response[UP * TAPS];
  for (int p = 0; p < UP; p++)
    for (int k = 0; k < TAPS; k++)
      response[p * DOWN % UP + (TAPS - 1 - k) * UP] = h[p * TAPS + k];
  float *x = (float *)samples;
#if UP > 1
  rresamp_rrrf state = rresamp_rrrf_create(UP, DOWN, TAPS / 2, response);
  for (size_t done = 0; done < count; done += PIECE)
    rresamp_rrrf_execute_block(state, x + done, PIECE / DOWN, results + done / DOWN * UP);
  rresamp_rrrf_destroy(state);
#elif DOWN > 1
  firdecim_rrrf state = firdecim_rrrf_create(DOWN, response, TAPS);
  for (size_t done = 0; done < count; done += PIECE)
    firdecim_rrrf_execute_block(state, x + done, PIECE / DOWN, results + done / DOWN);
  firdecim_rrrf_destroy(state);
#else
  firfilt_rrrf state = firfilt_rrrf_create(response, TAPS);
  for (size_t done = 0; done < count; done += PIECE)
    firfilt_rrrf_execute_block(state, x + done, PIECE, results + done);
  firfilt_rrrf_destroy(state);
#endif
}

#else

#if defined VECTORS

#ifdef __AVX512F__
#define LANES 16
#else
#define LANES 8
#endif
#define SUMS 8

typedef float vector __attribute__((vector_size(4 * LANES), aligned(4)));

/* The samples are dealt into DOWN rows, so that each tap reads consecutive ones. */
static void filter_windows(const float *h, const float *restrict w, long windows,
                           float *restrict y) {
  static float rows[DOWN][PIECE / DOWN + TAPS + 16], phases[UP][PIECE / DOWN];
  for (long i = 0; DOWN > 1 && i < windows + TAPS / DOWN + 1; i++)
    for (int row = 0; row < DOWN; row++)
      rows[row][i] = w[i * DOWN + row];
  for (int p = 0; p < UP; p++)
    for (long i = 0; i < windows; i += SUMS * LANES) {
      vector sums[SUMS] = {0};
      for (unsigned k = 0, at = p * DOWN / UP; k < TAPS; k++, at++) {
        const vector *from =
            (const vector *)(DOWN > 1 ? &rows[at % DOWN][i + at / DOWN] : w + i + at);
        for (int s = 0; s < SUMS; s++)
          sums[s] += h[p * TAPS + k] * from[s];
      }
      for (int s = 0; s < SUMS; s++)
        ((vector *)(UP > 1 ? &phases[p][i] : y + i))[s] = sums[s];
    }
  for (long i = 0; UP > 1 && i < windows; i++)
    for (int p = 0; p < UP; p++)
      y[i * UP + p] = phases[p][i];
}

#elif defined VOLK

static void filter_windows(const float *h, const float *w, long windows, float *y) {
  for (long i = 0; i < windows; i++)
    for (int p = 0; p < UP; p++)
      volk_32f_x2_dot_prod_32f_u(&y[i * UP + p], w + i * DOWN + p * DOWN / UP, h + p * TAPS, TAPS);
}

#endif

BENCH_KERNEL static void run(const float *h, const float *samples, size_t count, float *results) {
  static history past;
  clear_history(&past, TAPS);
  for (size_t done = 0; done < count; done += PIECE) {
#if defined VECTORS || defined VOLK
    long windows = add_piece(&past, samples + done, PIECE, WINDOW(UP, DOWN, TAPS), DOWN);
    filter_windows(h, past.samples, windows, results + done / DOWN * UP);
    drop_samples(&past, windows * DOWN);
#else
    filter(&past, h, samples + done, PIECE, results + done / DOWN * UP);
#endif
  }
}

#endif

int main(void) {
  size_t count = (size_t)bench_count(2, 8, 16) * PIECE;
  float *h = bench_floats(UP * TAPS, BENCH_INPUT);
  float *samples = bench_floats(count, BENCH_INPUT);
  float *results = bench_floats(count / DOWN * UP, BENCH_OUTPUT);
  while (bench_repeat())
    run(h, samples, count, results);
  bench_work((double)count, "sample");
  return bench_report();
}

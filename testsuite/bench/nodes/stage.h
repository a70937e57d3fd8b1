/* A polyphase filter that gives UP samples for every DOWN, with TAPS taps in each phase: as a node,
   and as plain C that keeps its history between pieces. Both add the taps in the same order. */
#ifndef TESTSUITE_BENCH_NODES_STAGE_H
#define TESTSUITE_BENCH_NODES_STAGE_H

#include "testsuite/bench/bench.h"

#define WINDOW(up, down, taps) ((taps) + ((up)-1) * (down) / (up))

enum {
  PIECE = 4096
};

#ifdef __STREAMCLK__

#include <streamclk.h>

#define DEFINE_STAGE(name, up, down, taps)                                                         \
  static sclk_kernel void name##_phases(                                                           \
      const float *h, sclk_stream float w[WINDOW(up, down, taps)], sclk_out float y[up]) {         \
    for (int p = 0; p < (up); p++) {                                                               \
      float sum = 0;                                                                               \
      for (int k = 0; k < (taps); k++)                                                             \
        sum += h[p * (taps) + k] * w[p * (down) / (up) + k];                                       \
      y[p] = sum;                                                                                  \
    }                                                                                              \
  }                                                                                                \
  static sclk_node void name(const float *h, sclk_stream float x, sclk_out float y) {              \
    float phases[up];                                                                              \
    name##_phases(h, sclk_window(sclk_delay(x, (taps)-1, 0), WINDOW(up, down, taps), down),        \
                  phases);                                                                         \
    y = sclk_ungroup(phases);                                                                      \
  }

/* Feeds `count` samples to a node in pieces. The node's first parameter is its taps. */
#define RUN_IN_PIECES(node, piece, taps, samples, count, results, room)                            \
  do {                                                                                             \
    static sclk_state(node) state;                                                                 \
    sclk_reset(node, &state);                                                                      \
    sclk_port(float) y = {results, room};                                                          \
    for (size_t done = 0; done < (count); done += (piece)) {                                       \
      sclk_port(__typeof__(*(samples))) x = {(samples) + done, piece};                             \
      sclk_run(node, &state, taps, &x, &y);                                                        \
    }                                                                                              \
  } while (0)

#else

typedef struct {
  long held;
  float samples[4 * PIECE];
} history;

static inline void clear_history(history *past, int taps) {
  past->held = taps - 1;
  memset(past->samples, 0, sizeof(float) * (size_t)taps);
}

/* Returns the number of windows that are complete once the piece is added. */
static inline long add_piece(history *past, const float *x, long count, int window, int down) {
  memcpy(past->samples + past->held, x, sizeof(float) * (size_t)count);
  past->held += count;
  return past->held < window ? 0 : (past->held - window) / down + 1;
}

static inline void drop_samples(history *past, long count) {
  past->held -= count;
  memmove(past->samples, past->samples + count, sizeof(float) * (size_t)past->held);
}

#define DEFINE_STAGE(name, up, down, taps)                                                         \
  static inline long name(history *past, const float *restrict h, const float *x, long count,      \
                          float *restrict y) {                                                     \
    long windows = add_piece(past, x, count, WINDOW(up, down, taps), down);                        \
    for (long i = 0; i < windows; i++)                                                             \
      for (int p = 0; p < (up); p++) {                                                             \
        float sum = 0;                                                                             \
        for (int k = 0; k < (taps); k++)                                                           \
          sum += h[p * (taps) + k] * past->samples[i * (down) + p * (down) / (up) + k];            \
        y[i * (up) + p] = sum;                                                                     \
      }                                                                                            \
    drop_samples(past, windows *(down));                                                           \
    return windows * (up);                                                                         \
  }

#endif

#endif

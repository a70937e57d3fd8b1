/* For bench/by_name.py: a library, and with -DDIRECT a program that calls the same code directly.
     direct NODE feed|memory|pipe MEGABYTES   writes samples; times the node on them; is a filter
     direct kernels LIBRARY                   times direct calls, and calls by name */
#include <streamclk.h>

static sclk_kernel void dot(const float *h, sclk_stream float w[64], sclk_out float y) {
  y = 0;
  for (int k = 0; k < 64; k++)
    y += h[k] * w[k];
}

sclk_node void gain(const float *h, sclk_stream float x, sclk_out float y) {
  y = h[0] * x;
}

sclk_node void decimate(const float *h, sclk_stream float x, sclk_out float y) {
  dot(h, sclk_window(x, 64, 4), y);
}

sclk_node void fir(const float *h, sclk_stream float x, sclk_out float y) {
  dot(h, sclk_window(x, 64, 1), y);
}

sclk_node void feedback(const float *h, sclk_stream float x, sclk_out float y) {
  y = h[0] * x + h[1] * sclk_fby(0.0f, y) + h[2] * sclk_delay(y, 2, 0.0f);
}

sclk_kernel void saxpy(float a, sclk_stream float x, sclk_stream float y, sclk_out float r) {
  r = a * x + y;
}

sclk_kernel void blur(sclk_stream float x, sclk_out float r) {
  r = (sclk_at(x, -1, 0) + sclk_at(x, 1, 0) + sclk_at(x, 0, -1) + sclk_at(x, 0, 1)) / 4;
}

sclk_kernel void total(sclk_stream float x, sclk_reduce float sum) {
  sum += x;
}

#ifdef DIRECT

#include "testsuite/bench/bench.h"

#include <dlfcn.h>
#include <unistd.h>

enum {
  PIECE = 1 << 14,
  SIDE = 512
};

static _Alignas(64) float samples[PIECE], results[PIECE], taps[64];

static void put(const void *data, size_t bytes) {
  if (write(STDOUT_FILENO, data, bytes) != (ssize_t)bytes)
    abort();
}

/* Pipes here only ever carry whole samples. */
#define FILTER(node, is_piped, pieces)                                                             \
  do {                                                                                             \
    static sclk_state(node) state;                                                                 \
    sclk_reset(node, &state);                                                                      \
    for (ssize_t got = sizeof samples, i = 0;                                                      \
         is_piped ? (got = read(STDIN_FILENO, samples, sizeof samples)) > 0 : i < pieces; i++) {   \
      sclk_port(const float) x = {samples, (size_t)got / sizeof(float)};                           \
      sclk_port(float) y = {results, PIECE};                                                       \
      sclk_run(node, &state, taps, &x, &y);                                                        \
      if (is_piped)                                                                                \
        put(results, (PIECE - y.count) * sizeof(float));                                           \
    }                                                                                              \
  } while (0)

static void run_node(const char *name, const char *mode, ssize_t pieces) {
  bool is_piped = strcmp(mode, "pipe") == 0;
  if (strcmp(mode, "feed") == 0)
    for (ssize_t i = 0; i < pieces; i++)
      put(samples, sizeof samples);
  else if (strcmp(name, "gain") == 0)
    FILTER(gain, is_piped, pieces);
  else if (strcmp(name, "decimate") == 0)
    FILTER(decimate, is_piped, pieces);
  else if (strcmp(name, "fir") == 0)
    FILTER(fir, is_piped, pieces);
  else
    FILTER(feedback, is_piped, pieces);
}

/* Prints the least time of the call, over rounds of REPEATS. */
#define TIME(repeats, ...)                                                                         \
  do {                                                                                             \
    double best = INFINITY;                                                                        \
    for (int round = 0; round < 50; round++) {                                                     \
      double start = bench_clock(CLOCK_MONOTONIC);                                                 \
      for (int i = 0; i < repeats; i++) {                                                          \
        __VA_ARGS__;                                                                               \
        __asm__ volatile("" ::: "memory");                                                         \
      }                                                                                            \
      best = fmin(best, (bench_clock(CLOCK_MONOTONIC) - start) / repeats);                         \
    }                                                                                              \
    printf(" %g", best);                                                                           \
  } while (0)

static void time_by_name(void *library, const char *name, int repeats, sclk_argument *arguments) {
  const sclk_info *info = sclk_lookup(library, name);
  TIME(repeats, if (sclk_invoke(info, arguments) != 0) abort());
  printf(" %s, %zu elements\n", name,
         arguments[1].rank ? arguments[1].shape[0] * arguments[1].shape[1] : (size_t)SIDE * SIDE);
}

BENCH_KERNEL static void time_kernels(void *library, size_t n, size_t m, int repeats) {
  static float sum, a = 2;
  float(*x)[m] = bench_floats(n * m, BENCH_INPUT), (*r)[m] = bench_floats(n * m, BENCH_INPUT);
  sclk_argument in = {x, "float32", 2, .shape = {n, m}}, out = {r, "float32", 2, .shape = {n, m}};
  TIME(repeats, saxpy(a, sclk_view(x[0], n, m), sclk_view(x[0], n, m), sclk_view(r[0], n, m)));
  time_by_name(library, "saxpy", repeats,
               (sclk_argument[]){{&a, "float32", .rank = 0}, in, in, out});
  if (n < SIDE)
    return;
  TIME(repeats, blur(sclk_view(x[0], n, m), sclk_view(r[0], n, m)));
  time_by_name(library, "blur", repeats, (sclk_argument[]){in, out});
  TIME(repeats, total(sclk_view(x[0], n, m), sum));
  time_by_name(library, "total", repeats, (sclk_argument[]){in, {&sum, "float32", .rank = 0}});
}

int main(int argc, char **argv) {
  fill_floats(samples, PIECE, 1);
  for (int k = 0; k < 64; k++)
    taps[k] = 0.25f;
  if (argc == 4) {
    run_node(argv[1], argv[2], atol(argv[3]) * (1 << 20) / (ssize_t)sizeof samples);
  } else {
    time_kernels(dlopen(argv[2], RTLD_NOW), SIDE, SIDE, 4);
    time_kernels(dlopen(argv[2], RTLD_NOW), 1, 16, 1000);
  }
}

#endif

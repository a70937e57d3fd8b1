/* Runs a generated chain in both its forms, on several shapes, and compares the bits. */
#ifndef CHAINS_H
#define CHAINS_H

#include <streamclk.h>

#include "testsuite/streams/aux/naive.h"

#include <stdio.h>

/* The generated kernels can be built as a file of their own. */
#if defined KERNELS_ALONE
#define KERNEL(head, ...)                                                                          \
  sclk_kernel void head {                                                                          \
    __VA_ARGS__                                                                                    \
  }
#elif defined KERNELS_ELSEWHERE
#define KERNEL(head, ...) sclk_kernel void head;
#else
#define KERNEL(head, ...)                                                                          \
  static sclk_kernel void head {                                                                   \
    __VA_ARGS__                                                                                    \
  }
#endif

enum {
  MOST_ARRAYS = 24,
  MOST_NUMBERS = 512
};

/* The interpreter runs first. It leaves the numbers that depend on shapes, and for each array that
   the chain uses, what that holds before the chain and what it must hold afterwards. */
typedef struct {
  long numbers[MOST_NUMBERS];
  naive before[MOST_ARRAYS];
  naive after[MOST_ARRAYS];
} trial;

typedef struct {
  int seed;
  int rank;
  int array_count;
  void (*interpret)(trial *t);
  void (*run)(const long *numbers, float *const *arrays);
} chain;

static sclk_kernel void add_up(sclk_stream float x, sclk_reduce float sum) {
  sum += x;
}

static sclk_kernel void find_top(sclk_stream float x, sclk_reduce float top) {
  if (x > top)
    top = x;
}

static sclk_kernel void keep_positive(sclk_stream float x, sclk_mout float kept) {
  kept = x;
  if (x > 0)
    sclk_push(kept);
}

static sclk_kernel void to_offset(long count, sclk_stream float x, sclk_out int offset) {
  offset = offset_for(count, x);
}

/* A statement that no chain can be fused across. */
static inline void barrier(void) {
  __asm__ volatile("" ::: "memory");
}

/* For each rank: empty, one element, too small for a window, odd, and larger than a tile. */
static const long trial_shapes[NAIVE_RANK][6][NAIVE_RANK] = {
    {{0}, {1}, {2}, {7}, {101}, {9001}},
    {{0, 3}, {1, 1}, {5, 2}, {7, 9}, {23, 71}, {13, 1101}},
    {{2, 0, 1}, {1, 1, 1}, {2, 3, 2}, {7, 5, 9}, {9, 8, 37}, {7, 37, 19}},
    {{1, 2, 2, 0}, {1, 1, 1, 1}, {2, 1, 3, 2}, {3, 5, 3, 5}, {5, 6, 7, 9}, {6, 5, 19, 7}}};

static int agrees_on(const chain *c, const long *shape) {
  static trial t;
  for (int i = 0; i < 2; i++)
    t.before[i] = t.after[i] = naive_random(c->rank, shape, (unsigned)(c->seed + i));
  c->interpret(&t);
  float *arrays[MOST_ARRAYS];
  for (int i = 0; i < c->array_count; i++) {
    t.before[i] = naive_clone(t.before[i]);
    arrays[i] = t.before[i].data;
  }
  c->run(t.numbers, arrays);
  int agrees = 1;
  for (int i = 0; i < c->array_count; i++) {
    if (naive_same(t.before[i], t.after[i]))
      continue;
    printf("chain %d: array %d differs for the shape %ld %ld %ld %ld\n", c->seed, i, shape[0],
           shape[1], shape[2], shape[3]);
    agrees = 0;
  }
  naive_forget();
  return agrees;
}

static int run_chains(const chain *chains, int count) {
  int failed = 0;
  for (const chain *c = chains; c < chains + count; c++)
    for (int i = 0; i < 6; i++)
      failed |= !agrees_on(c, trial_shapes[c->rank - 1][i]);
  if (!failed)
    printf("%d chains agree\n", count);
  return failed;
}

#endif

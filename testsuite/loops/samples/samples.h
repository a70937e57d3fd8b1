/* Data and hashes for the sample programs. */

#ifndef STREAMCLK_TESTSUITE_LOOPS_SAMPLES_H
#define STREAMCLK_TESTSUITE_LOOPS_SAMPLES_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t hash = 1;

static inline void mix(const void *p, size_t size) {
  const unsigned char *b = p;
  for (size_t i = 0; i < size; i++) {
    hash = (hash + b[i] + 1) * 0x9d3f5b7c1e2a4c6bu;
    hash ^= hash >> 31;
  }
}

static inline unsigned rnd(void) {
  static uint64_t state = 7;
  state = state * 0x5a17c3e9b2d4f685u + 0x3b1;
  return (unsigned)(state >> 40);
}

static inline double real(void) {
  return ((int)(rnd() % 20001) - 10000) / 9973.0;
}

static inline void *room(size_t size) {
  void *p = malloc(size ? size : 1);
  if (!p)
    abort();
  return p;
}

static inline float *floats(size_t count) {
  float *p = room(count * sizeof *p);
  for (size_t i = 0; i < count; i++)
    p[i] = (float)real();
  return p;
}

static inline double *doubles(size_t count) {
  double *p = room(count * sizeof *p);
  for (size_t i = 0; i < count; i++)
    p[i] = real();
  return p;
}

static inline int *ints(size_t count, int lo, int hi) {
  int *p = room(count * sizeof *p);
  for (size_t i = 0; i < count; i++)
    p[i] = lo + (int)(rnd() % (unsigned)(hi - lo + 1));
  return p;
}

static inline uint8_t *bytes(size_t count) {
  uint8_t *p = room(count * sizeof *p);
  for (size_t i = 0; i < count; i++)
    p[i] = (uint8_t)rnd();
  return p;
}

static inline void finish(void *p, size_t size) {
  mix(p, size);
  free(p);
}

#endif

/* Repeatable data and hashes of results, for programs whose builds are compared bit for bit. */

#ifndef STREAMCLK_TESTSUITE_BITS_H
#define STREAMCLK_TESTSUITE_BITS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Returns the next 32 bits of the sequence that STATE began as the seed of. */
static inline uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (uint32_t)(*state >> 32);
}

/* Returns a value in [-1, 1) that uses the whole significand, so that any regrouping shows. */
static inline double next_real(uint64_t *state) {
  return next_random(state) / 2147483648.5 - 1;
}

/* Each of these fills COUNT elements with values that depend on SEED alone. */

static inline void fill_doubles(double *values, size_t count, uint64_t seed) {
  for (size_t i = 0; i < count; i++)
    values[i] = next_real(&seed);
}

static inline void fill_floats(float *values, size_t count, uint64_t seed) {
  for (size_t i = 0; i < count; i++)
    values[i] = (float)next_real(&seed);
}

/* The values lie between -100 and 100, so that sums and products of a few do not overflow. */
static inline void fill_ints(int *values, size_t count, uint64_t seed) {
  for (size_t i = 0; i < count; i++)
    values[i] = (int)(next_random(&seed) % 201) - 100;
}

static inline void fill_bytes(void *bytes, size_t count, uint64_t seed) {
  for (size_t i = 0; i < count; i++)
    ((unsigned char *)bytes)[i] = (unsigned char)(next_random(&seed) >> 24);
}

/* The 64-bit FNV-1a hash of SIZE bytes. */
static inline uint64_t hash_bytes(const void *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325ULL;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3ULL;
  return hash;
}

/* Prints LABEL and the hash of SIZE bytes on a line. */
static inline void print_hash(const char *label, const void *bytes, size_t size) {
  printf("%s %016llx\n", label, (unsigned long long)hash_bytes(bytes, size));
}

#endif

/* Runs loop nests on empty, tiny, odd and large sizes, and prints a hash of their arrays. */

#ifndef STREAMCLK_TESTSUITE_LOOPS_DRIVE_H
#define STREAMCLK_TESTSUITE_LOOPS_DRIVE_H

#include "testsuite/lib/bits.h"

#include <stdlib.h>

/* Opens a function of two sizes and three arrays of T, each with (n + m + 4) squared items. */
#define NEST(name, T) __attribute__((noinline)) static void name(int n, int m, T *a, T *b, T *c)

enum layout {
  APART,
  OVERLAPPING /* the three arrays are one, at several distances */
};

static const int drive_sizes[][2] = {{0, 0}, {0, 3},   {3, 0},   {1, 1},
                                     {2, 5}, {17, 13}, {32, 64}, {131, 75}};

#define DRIVE(name, T, fill, layout)                                                               \
  for (size_t size = 0; size < sizeof drive_sizes / sizeof drive_sizes[0]; size++) {               \
    int n = drive_sizes[size][0], m = drive_sizes[size][1];                                        \
    size_t items = (size_t)(n + m + 4) * (n + m + 4);                                              \
    size_t step = (layout) == APART ? items : size % 4;                                            \
    T *memory = (T *)malloc(3 * items * sizeof(T));                                                \
    fill(memory, 3 * items, size);                                                                 \
    name(n, m, memory + step, memory, memory + 2 * step);                                          \
    print_hash(#name, memory, 3 * items * sizeof(T));                                              \
    free(memory);                                                                                  \
  }

#define DRIVE_DOUBLES(name) DRIVE(name, double, fill_doubles, APART)
#define DRIVE_FLOATS(name) DRIVE(name, float, fill_floats, APART)
#define DRIVE_INTS(name) DRIVE(name, int, fill_ints, APART)

#endif

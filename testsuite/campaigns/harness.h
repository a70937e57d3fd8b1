/* What a generated loop nest uses to get its data and hand in its results. */

#ifndef STREAMCLK_TESTSUITE_CAMPAIGNS_HARNESS_H
#define STREAMCLK_TESTSUITE_CAMPAIGNS_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define AT(array, row, column) (array)[(row)*ld + (column)]

/* The scalars that a nest's arrays are made of. INTS are small enough to be shorts. */
enum scalars {
  FLOATS,
  DOUBLES,
  INTS,
  BYTES
};

struct sizes {
  int n, m, k;
  int extent; /* more than any subscript */
  int ld;     /* a flat array's row length: in some runs too short for the subscripts */
  int step;   /* from 1 to 3 */
  int origin; /* where some counters start: in some runs near an end of the ints */
};

struct nest {
  int seed;
  void (*run)(const struct sizes *);
  enum scalars scalars;
  int max_size;
  int parts; /* scalars in one number: 2 if it is complex */
};

/* The generated file's nests. The last has no function. */
extern const struct nest nests[];

/* Returns COUNT random items of SIZE bytes, which in some runs overlap an earlier array. */
void *new_array(size_t count, size_t size);

/* Fills one of the nest's own arrays, and makes it part of the result. */
void adopt_array(void *array, size_t bytes);

/* Returns a table of `extent` rows of `extent` items, in some runs with shared rows. */
void *new_rows(size_t size);

/* Returns `extent` random subscripts. */
const int *new_subscripts(void);

/* Makes the compiler forget what it knows about an object. */
void hide(void *object);

/* Adds a value that is made of the nest's scalars, or a number, to the result. */
void keep_value(const void *value, size_t bytes);
void keep_number(long number);

#endif

/* A naive interpreter of streams of floats, written straight from the manual's definitions. It
   stores every stream, and works one element at a time. It shares no code with streamclk. */
#ifndef NAIVE_H
#define NAIVE_H

#include <stddef.h>

enum {
  NAIVE_RANK = 4
};

/* In the order of <streamclk.h>. */
typedef enum {
  HALO,
  PERIODIC,
  EDGE,
  MIRROR,
  CONSTANT
} naive_mode;

typedef struct {
  int rank;
  long shape[NAIVE_RANK];
  long before[NAIVE_RANK];
  long after[NAIVE_RANK];
  long items; /* in each element */
  float *data;
} naive;

/* What lies past the low edge of each dimension, and past the high edge where that differs. */
extern const float naive_fill[2 * NAIVE_RANK];

/* The step with which every generated kernel folds in what it reads. */
static inline float mix(float so_far, float value) {
  return so_far * 0.75F - value;
}

/* A stream of random elements. All streams last until naive_forget. */
naive naive_random(int rank, const long *shape, unsigned seed);
naive naive_clone(naive s);
void naive_forget(void);
long naive_count(naive s);
int naive_same(naive a, naive b);

/* One thing that a kernel reads: an item of a neighbour. */
typedef struct {
  const naive *from;
  long item;
  long offset[NAIVE_RANK];
  naive_mode mode[NAIVE_RANK];
} naive_term;

/* What a kernel does after it has mixed its terms. */
enum {
  NAIVE_BRANCHES = 1, /* v = v > 0 ? v * 0.5 : 1 - v */
  NAIVE_INDEXES = 2,  /* v += the first index - the last index % 3 */
  NAIVE_SKIPS = 4     /* it assigns nothing if v < 0.25 */
};

/* The result goes over OLD, or into a new connector if that is null. */
naive naive_kernel(int count, const naive_term *terms, int flags, const naive *old);

typedef struct {
  long left;
  long right;
  naive_mode low;
  naive_mode high;
  int high_fill; /* its place in naive_fill */
} naive_window;

naive naive_defined(naive s);
naive naive_windows(naive s, int grouped, const naive_window *windows);
naive naive_slice(naive s, const long *lo, const long *hi, const long *step);
naive naive_reversed(naive s);
naive naive_take_skip(naive s, const long *take, const long *skip);
naive naive_copies(naive s, int repeats, const long *copies);
naive naive_flatten(naive s);
naive naive_join(naive a, naive b, int interleaves);
naive naive_positive(naive s);

/* The offset into COUNT elements that a value stands for. */
static inline int offset_for(long count, float value) {
  float size = value < 0 ? -value : value;
  return (int)(size < 1000 ? size * 1000 : 0) % (int)count;
}

/* Each element of S stands for an offset into BASE, of rank 1. The scatter adds S to BASE. */
naive naive_gather(naive base, naive s);
naive naive_scatter(naive base, naive s);

/* How many blocks of at most WIDEST elements the extent can be cut into. */
long naive_blocks(long extent, long widest);

/* One result for each block; there are so many BLOCKS in each dimension. */
naive naive_sum(naive s, const long *blocks);
naive naive_max(naive s);

#endif

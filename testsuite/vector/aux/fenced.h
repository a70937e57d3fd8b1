/* Arrays that lie against unmapped pages, so that touching anything past them faults, and a driver
   that runs a test at sizes round every vector length. The test defines `run`. */
#ifndef STREAMCLK_TESTSUITE_FENCED_H
#define STREAMCLK_TESTSUITE_FENCED_H

#include "testsuite/lib/bits.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  MAX_FENCED = 32
};

static struct {
  struct {
    char *mapping;
    size_t mapped;
    void *data;
    size_t bytes;
  } arrays[MAX_FENCED];
  int count;
  int against_start; /* or else against the page after them */
} fenced;

static inline void *fenced_bytes(size_t bytes) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t usable = (bytes + page - 1) / page * page;
  char *mapping = mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  /* qemu refuses to protect no bytes. */
  if (mapping == MAP_FAILED || fenced.count == MAX_FENCED ||
      (usable > 0 && mprotect(mapping + page, usable, PROT_READ | PROT_WRITE) != 0))
    abort();
  void *data = mapping + page + (fenced.against_start ? 0 : usable - bytes);
  fenced.arrays[fenced.count].mapping = mapping;
  fenced.arrays[fenced.count].mapped = usable + 2 * page;
  fenced.arrays[fenced.count].data = data;
  fenced.arrays[fenced.count].bytes = bytes;
  fill_bytes(data, bytes, (uint64_t)++fenced.count);
  return data;
}

static inline void *fenced_floats(size_t count) {
  float *data = fenced_bytes(count * sizeof *data);
  fill_floats(data, count, (uint64_t)fenced.count);
  return data;
}

static inline void *fenced_doubles(size_t count) {
  double *data = fenced_bytes(count * sizeof *data);
  fill_doubles(data, count, (uint64_t)fenced.count);
  return data;
}

static inline void *fenced_ints(size_t count) {
  int *data = fenced_bytes(count * sizeof *data);
  fill_ints(data, count, (uint64_t)fenced.count);
  return data;
}

static void run(int n);

/* Prints the hash of every array that `run` made. */
int main(void) {
  static const int sizes[] = {0, 1, 2, 3, 5, 8, 15, 16, 17, 31, 33, 64, 70, 129, 301, 1100};
  for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
    fenced.against_start = (int)(i % 2);
    run(sizes[i / 2]);
    for (int k = 0; k < fenced.count; k++) {
      printf("size %d, array %d", sizes[i / 2], k);
      print_hash(":", fenced.arrays[k].data, fenced.arrays[k].bytes);
      munmap(fenced.arrays[k].mapping, fenced.arrays[k].mapped);
    }
    fenced.count = 0;
  }
  return 0;
}

#define KERNEL __attribute__((noipa, streamclk_kernel)) static void

#endif

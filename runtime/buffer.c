/* Aligned memory, built on malloc so that it can grow in place and come zeroed from the system. */

#include "runtime/internal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* A buffer starts 1 to BUFFER_ALIGNMENT bytes into its block; the byte before it says how many. */
static size_t padding_for(const unsigned char *block) {
  return BUFFER_ALIGNMENT - (uintptr_t)block % BUFFER_ALIGNMENT;
}

static void *buffer_in(unsigned char *block) {
  if (!block)
    return NULL;
  size_t padding = padding_for(block);
  block[padding - 1] = (unsigned char)padding;
  return block + padding;
}

static size_t padding_of(const unsigned char *buffer) {
  return buffer[-1];
}

static bool too_large(size_t bytes) {
  return bytes > PTRDIFF_MAX - BUFFER_ALIGNMENT;
}

void *sclk_buffer_alloc_(size_t bytes) {
  return too_large(bytes) ? NULL : buffer_in(malloc(bytes + BUFFER_ALIGNMENT));
}

void *sclk_buffer_zeroed_(size_t bytes) {
  return too_large(bytes) ? NULL : buffer_in(calloc(1, bytes + BUFFER_ALIGNMENT));
}

void *sclk_buffer_resize_(void *buffer, size_t bytes) {
  if (!buffer)
    return sclk_buffer_alloc_(bytes);
  if (too_large(bytes))
    return NULL;
  size_t padding = padding_of(buffer);
  unsigned char *block = realloc((char *)buffer - padding, bytes + BUFFER_ALIGNMENT);
  if (block && padding_for(block) != padding)
    memmove(block + padding_for(block), block + padding, bytes);
  return buffer_in(block);
}

void sclk_buffer_free_(void *buffer) {
  foreign_buffer *owner = buffer ? foreign_owner(buffer) : NULL;
  if (owner)
    owner->release(owner);
  else if (buffer)
    free((char *)buffer - padding_of(buffer));
}

void *sclk_global_alloc(size_t bytes) {
  return sclk_buffer_alloc_(bytes);
}

void sclk_global_free(void *memory) {
  sclk_buffer_free_(memory);
}

/* Sets *PRODUCT to SIZE times the extents. Returns false after a fault. */
static bool multiply_extents(const sclk_site *site, size_t size, int rank, va_list extents,
                             size_t *product) {
  size_t shape[SCLK_MAX_RANK];
  for (int d = 0; d < rank; d++)
    shape[d] = (size_t)va_arg(extents, ptrdiff_t);
  return sclk_check_extents(site, size, rank, shape, product);
}

void *sclk_memstream_alloc_(const sclk_site *site, size_t element_size, int rank, ...) {
  size_t bytes;
  va_list extents;
  va_start(extents, rank);
  bool valid = multiply_extents(site, element_size, rank, extents, &bytes);
  va_end(extents);
  if (!valid)
    abort();
  void *memory = sclk_buffer_zeroed_(bytes);
  if (!memory) {
    sclk_fault_(site, SCLK_ERROR_MEMORY, "out of memory for a memstream of %zu bytes", bytes);
    abort();
  }
  return memory;
}

bool sclk_memstream_fits_(const sclk_site *site, size_t capacity, int rank, ...) {
  size_t count;
  va_list extents;
  va_start(extents, rank);
  bool valid = multiply_extents(site, 1, rank, extents, &count);
  va_end(extents);
  if (valid && count > capacity) {
    sclk_fault_(site, SCLK_ERROR_SHAPE,
                "the new shape has %zu elements, but the memstream holds only %zu", count,
                capacity);
    return false;
  }
  return valid;
}

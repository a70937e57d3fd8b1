/* The arena: a chain of blocks, of which the newest is being handed out. */
#include "passes/support/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Blocks start small and double, so that a short-lived arena is cheap. */
enum {
  FIRST_BLOCK_BYTES = 1024,
  LAST_BLOCK_BYTES = 256 * 1024,
  FIRST_LIST_CAPACITY = 4
};

typedef struct block {
  struct block *older;
  max_align_t bytes[];
} block;

struct arena {
  block *newest;
  char *next;
  size_t left;
  size_t block_bytes;
};

static void *zeroed_or_exit(size_t size) {
  void *result = calloc(1, size);
  if (!result) {
    fputs("streamclk: out of memory\n", stderr);
    exit(EXIT_FAILURE);
  }
  return result;
}

arena *arena_create(void) {
  arena *memory = zeroed_or_exit(sizeof(arena));
  memory->block_bytes = FIRST_BLOCK_BYTES;
  return memory;
}

void arena_destroy(arena *memory) {
  while (memory->newest) {
    block *older = memory->newest->older;
    free(memory->newest);
    memory->newest = older;
  }
  free(memory);
}

static char *add_block(arena *memory, size_t size) {
  block *fresh = zeroed_or_exit(sizeof(block) + size);
  fresh->older = memory->newest;
  memory->newest = fresh;
  return (char *)fresh->bytes;
}

void *arena_alloc(arena *memory, size_t size) {
  size_t unit = alignof(max_align_t);
  size_t rounded = size == 0 ? unit : (size + unit - 1) / unit * unit;
  if (rounded > memory->left) {
    if (rounded > memory->block_bytes / 2)
      return add_block(memory, rounded);
    memory->next = add_block(memory, memory->block_bytes);
    memory->left = memory->block_bytes;
    if (memory->block_bytes < LAST_BLOCK_BYTES)
      memory->block_bytes *= 2;
  }
  char *result = memory->next;
  memory->next += rounded;
  memory->left -= rounded;
  return result;
}

void *arena_copy(arena *memory, const void *source, size_t size) {
  void *copy = arena_alloc(memory, size);
  if (size > 0)
    memcpy(copy, source, size);
  return copy;
}

char *arena_string(arena *memory, const char *source) {
  return arena_copy(memory, source, strlen(source) + 1);
}

char *arena_format(arena *memory, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *result = arena_alloc(memory, size);
  va_start(arguments, format);
  vsnprintf(result, size, format, arguments);
  va_end(arguments);
  return result;
}

void *list_make_room(arena *memory, void *items, int count, int *capacity, size_t item_size) {
  if (count < *capacity)
    return items;
  *capacity = count == 0 ? FIRST_LIST_CAPACITY : 2 * count;
  void *larger = arena_alloc(memory, item_size * (size_t)*capacity);
  if (count > 0)
    memcpy(larger, items, item_size * (size_t)count);
  return larger;
}

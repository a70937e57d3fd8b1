/* A hash table from pointers to pointers. It cannot be walked, so that no output ever depends on
   an address. */
#ifndef PASSES_SUPPORT_TABLE_H
#define PASSES_SUPPORT_TABLE_H

#include "passes/support/arena.h"

typedef struct {
  const void *key;
  void *value;
} table_slot;

typedef struct {
  arena *memory;
  table_slot *slots;
  size_t count;
  size_t capacity;
} table;

table table_create(arena *memory);
table table_copy(const table *source);

/* Returns null where the key has no value. */
void *table_get(const table *from, const void *key);

/* The key must not be null. A null value removes it. */
void table_put(table *into, const void *key, const void *value);

#endif

/* Pointer tables, by open addressing. */
#include "passes/support/table.h"

#include <stdint.h>

enum {
  FIRST_CAPACITY = 16
};

table table_create(arena *memory) {
  return (table){.memory = memory};
}

table table_copy(const table *source) {
  table copy = *source;
  copy.slots = arena_copy(source->memory, source->slots, source->capacity * sizeof(table_slot));
  return copy;
}

static table_slot *find_slot(const table *in, const void *key) {
  size_t at = (size_t)(((uint64_t)(uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
  for (;; at++) {
    table_slot *slot = &in->slots[at & (in->capacity - 1)];
    if (slot->key == key || !slot->key)
      return slot;
  }
}

void *table_get(const table *from, const void *key) {
  return from->count == 0 ? NULL : find_slot(from, key)->value;
}

static void grow(table *full) {
  table old = *full;
  full->capacity = old.capacity == 0 ? FIRST_CAPACITY : 2 * old.capacity;
  full->slots = arena_array(full->memory, table_slot, full->capacity);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.slots[i].key)
      *find_slot(full, old.slots[i].key) = old.slots[i];
}

void table_put(table *into, const void *key, const void *value) {
  if (2 * into->count >= into->capacity)
    grow(into);
  table_slot *slot = find_slot(into, key);
  if (!slot->key)
    into->count++;
  slot->key = key;
  slot->value = (void *)value;
}

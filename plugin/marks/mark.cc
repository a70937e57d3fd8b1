/* The file's marks, by the locations that they cover and by function. */

#include "plugin/gcc.h"

#include "plugin/marks/mark.h"

typedef int_hash<location_t, UNKNOWN_LOCATION, BUILTINS_LOCATION> location_key;
typedef int_hash<unsigned, -1U, -2U> uid_key;

struct mark_registry {
  arena *memory = arena_create();
  hash_map<location_key, mark *> by_location;
  hash_map<uid_key, vec<mark *>> by_function;
};

/* Null in a file with no marks. */
static mark_registry *registry;

bool marks_exist() {
  return registry;
}

arena *marks_memory() {
  if (!registry)
    registry = new mark_registry;
  return registry->memory;
}

mark *mark_create(mark_kind kind, location_t where) {
  mark *m = arena_new(marks_memory(), mark);
  m->kind = kind;
  m->where = where;
  return m;
}

void mark_cover(mark *m, location_t where) {
  where = get_pure_location(where);
  if (where > BUILTINS_LOCATION)
    registry->by_location.put(where, m);
}

mark *mark_covering(location_t where) {
  where = get_pure_location(where);
  mark **found = registry && where > BUILTINS_LOCATION ? registry->by_location.get(where) : nullptr;
  return found ? *found : nullptr;
}

void mark_add_to_function(mark *m, tree function) {
  bool existed;
  vec<mark *> &marks = registry->by_function.get_or_insert(DECL_UID(function), &existed);
  if (!existed)
    marks = vNULL;
  marks.safe_push(m);
}

const vec<mark *> *marks_of_function(tree function) {
  return registry ? registry->by_function.get(DECL_UID(function)) : nullptr;
}

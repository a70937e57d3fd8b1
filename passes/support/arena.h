/* Memory that is handed out piece by piece and freed all at once, and lists that grow in it. */
#ifndef PASSES_SUPPORT_ARENA_H
#define PASSES_SUPPORT_ARENA_H

#include <stddef.h>

typedef struct arena arena;

arena *arena_create(void);
void arena_destroy(arena *memory);

/* Returns zeroed memory, aligned for any type. Ends the process if there is none. */
void *arena_alloc(arena *memory, size_t size);
void *arena_copy(arena *memory, const void *source, size_t size);
char *arena_string(arena *memory, const char *source);
char *arena_format(arena *memory, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define arena_new(memory, T) ((T *)arena_alloc((memory), sizeof(T)))
#define arena_array(memory, T, count) ((T *)arena_alloc((memory), sizeof(T) * (size_t)(count)))

/* A growing array. All zeros is the empty list. A push may move the items. */
#define LIST(T)                                                                                    \
  struct {                                                                                         \
    T *items; /* NOLINT(bugprone-macro-parentheses) */                                             \
    int count;                                                                                     \
    int capacity;                                                                                  \
  }

/* Appends an item, which must not itself push to the same list while it is evaluated. */
#define list_push(memory, list, ...)                                                               \
  do {                                                                                             \
    (list).items = (__typeof__((list).items))list_make_room((memory), (list).items, (list).count,  \
                                                            &(list).capacity,                      \
                                                            sizeof(__typeof__(*(list).items)));    \
    (list).items[(list).count] = (__VA_ARGS__);                                                    \
    (list).count++;                                                                                \
  } while (0)

/* Loops with `item` pointing at each item in turn. The list must not grow meanwhile. */
#define list_each(item, list)                                                                      \
  for (__typeof__(*(list).items) *item = (list).items; /* NOLINT(bugprone-macro-parentheses) */    \
       (item) && (item) < (list).items + (list).count; (item)++)

#define list_last(list) ((list).items[(list).count - 1])

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(__typeof__((array)[0]))))

void *list_make_room(arena *memory, void *items, int count, int *capacity, size_t item_size);

#endif

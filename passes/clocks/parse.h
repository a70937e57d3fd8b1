/* Reads clock expressions such as "not FIELD on 0^3(1^{W} 0)". */
#ifndef PASSES_CLOCKS_PARSE_H
#define PASSES_CLOCKS_PARSE_H

#include "passes/clocks/word.h"

/* The names that an expression may use. Either function may be null. */
typedef struct {
  const word *(*find_clock)(const char *name);
  bool (*find_constant)(const char *name, int64_t *value);
} clock_scope;

typedef struct {
  const word *w; /* null after a mistake */
  size_t offset; /* of the first mistake, in bytes */
  const char *cause;
  const char *remedy;
} parsed_clock;

/* `source` holds `length` bytes and then a terminator. */
parsed_clock clock_parse(arena *memory, const char *source, size_t length,
                         const clock_scope *scope);

/* What to tell someone whose clocks are past the limits. */
extern const char clock_limits[];

#endif

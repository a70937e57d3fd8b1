/* A string that is built up piece by piece. */
#ifndef PASSES_SUPPORT_TEXT_H
#define PASSES_SUPPORT_TEXT_H

#include "passes/support/arena.h"

typedef struct {
  arena *memory;
  char *bytes; /* always terminated */
  size_t length;
  size_t capacity;
} text;

text text_create(arena *memory);
void text_add(text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds `separator` unless the text is still empty. */
void text_separate(text *out, const char *separator);

/* Adds two blanks for each level. */
void text_indent(text *out, int levels);

/* Returns `raw` as it must stand between the double quotes of Graphviz's language. */
const char *text_quoted(arena *memory, const char *raw);

#endif

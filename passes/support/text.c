/* Growing strings. */
#include "passes/support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

text text_create(arena *memory) {
  return (text){.memory = memory, .bytes = arena_alloc(memory, 1), .capacity = 1};
}

static void reserve(text *out, size_t extra) {
  size_t needed = out->length + extra + 1;
  if (needed <= out->capacity)
    return;
  out->capacity = 2 * needed;
  char *larger = arena_alloc(out->memory, out->capacity);
  memcpy(larger, out->bytes, out->length);
  out->bytes = larger;
}

void text_add(text *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t extra = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  reserve(out, extra);
  va_start(arguments, format);
  vsnprintf(out->bytes + out->length, extra + 1, format, arguments);
  va_end(arguments);
  out->length += extra;
}

void text_separate(text *out, const char *separator) {
  if (out->length > 0)
    text_add(out, "%s", separator);
}

void text_indent(text *out, int levels) {
  text_add(out, "%*s", 2 * levels, "");
}

const char *text_quoted(arena *memory, const char *raw) {
  text out = text_create(memory);
  for (const char *c = raw; *c; c++)
    text_add(&out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c == '\n' ? ' ' : *c);
  return out.bytes;
}

/* The sizes of types, from their names. */

#include "runtime/byname/byname.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
  DEEPEST_STRUCT = 256
};

static bool accept(const char **at, const char *word) {
  size_t length = strlen(word);
  if (strncmp(*at, word, length) != 0)
    return false;
  *at += length;
  return true;
}

static size_t read_number(const char **at) {
  return isdigit((unsigned char)**at) ? strtoull(*at, (char **)at, 10) : 0;
}

static size_t read_type(const char **at, int depth);

static size_t read_member(const char **at, int depth) {
  const char *colon = *at + strcspn(*at, ":,}");
  if (*colon != ':')
    return accept(at, "pad") ? read_number(at) : 0;
  *at = colon + 1;
  size_t size = read_type(at, depth);
  while (accept(at, "["))
    if (__builtin_mul_overflow(size, read_number(at), &size) || !accept(at, "]"))
      return 0;
  return size;
}

static size_t read_struct(const char **at, int depth) {
  size_t size = 0;
  do {
    size_t member = read_member(at, depth);
    if (member == 0 || __builtin_add_overflow(size, member, &size))
      return 0;
  } while (accept(at, ","));
  return accept(at, "}") ? size : 0;
}

static size_t read_type(const char **at, int depth) {
  if (accept(at, "{"))
    return depth < DEEPEST_STRUCT ? read_struct(at, depth + 1) : 0;
  if (accept(at, "bool"))
    return sizeof(bool);
  if (accept(at, "pointer"))
    return sizeof(void *);
  if (accept(at, "bytes"))
    return read_number(at);
  if (accept(at, "int") || accept(at, "uint") || accept(at, "float") || accept(at, "complex"))
    return read_number(at) / 8;
  return 0;
}

size_t sclk_size_of_type(const char *name) {
  size_t size = read_type(&name, 0);
  return *name ? 0 : size;
}

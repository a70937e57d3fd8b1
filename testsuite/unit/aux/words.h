/* Clock words for tests: from text, at random, and read letter by letter. */
#ifndef TESTSUITE_UNIT_AUX_WORDS_H
#define TESTSUITE_UNIT_AUX_WORDS_H

#include "passes/clocks/algebra.h"
#include "passes/clocks/parse.h"
#include "testsuite/lib/check.h"

static arena *memory;

static inline const word *clock_of(const char *source) {
  return clock_parse(memory, source, strlen(source), &(clock_scope){0}).w;
}

static inline const char *spelled(const word *w) {
  if (!w)
    return "too large";
  text out = text_create(memory);
  word_print(&out, w);
  return out.bytes;
}

static inline int random_below(int bound) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (int)((state >> 33) % (uint64_t)bound);
}

/* The text of a short word with letters up to `largest`. */
static inline const char *random_word(int largest) {
  text out = text_create(memory);
  for (int count = random_below(2) * random_below(5); count > 0; count--)
    text_add(&out, "%d", random_below(largest + 1));
  text_add(&out, "(");
  for (int count = 1 + random_below(4); count > 0; count--)
    for (int letter = random_below(largest + 1), copies = 1 + random_below(2); copies > 0; copies--)
      text_add(&out, "%d", letter);
  text_add(&out, ")");
  return out.bytes;
}

/* Of a word that is spelled in digits alone. */
static inline int letter_at(const char *source, int64_t instant) {
  int64_t prefix = strchr(source, '(') - source;
  int64_t period = (int64_t)strlen(source) - prefix - 2;
  int64_t index = instant - 1;
  return (index < prefix ? source[index] : source[prefix + 1 + (index - prefix) % period]) - '0';
}

#endif

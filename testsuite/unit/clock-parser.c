/* The parser of clock words: its grammar, its mistakes, its limits, and random bytes. */
#include "testsuite/unit/aux/words.h"

#include <stdlib.h>

static const word *find_clock(const char *name) {
  return strcmp(name, "EVEN") == 0 ? clock_of("(10)") : NULL;
}

static bool find_constant(const char *name, int64_t *value) {
  *value = 12;
  return strcmp(name, "W") == 0;
}

static parsed_clock parse(const char *source) {
  return clock_parse(memory, source, strlen(source), &(clock_scope){find_clock, find_constant});
}

static const char *mistake(const char *source) {
  parsed_clock result = parse(source);
  return result.w ? "none" : arena_format(memory, "%zu: %s", result.offset, result.cause);
}

static void every_form_is_read(void) {
  CHECK_STRING(spelled(parse(" 0 (1 03) ").w), "0(103)");
  CHECK_STRING(spelled(parse("({160})").w), "({160})");
  CHECK_STRING(spelled(parse("(1^2 0^0 3)").w), "(113)");
  CHECK_STRING(spelled(parse("([0 [12]^2]^2 3)").w), "(01212012123)");
  CHECK_STRING(spelled(parse("(1^{W} {2 * (W - 2) + 0x10 % 3})").w), "(1^12 {21})");
  CHECK_STRING(spelled(parse("({1 << 2 + 1}{20 - 4 - 3}{-W / -4})").w), "(8{13}3)");
  CHECK_STRING(spelled(parse("not EVEN on EVEN").w), "(0100)");
  CHECK_STRING(spelled(parse("not not (110)").w), "(110)");
}

static void mistakes_are_located(void) {
  CHECK_CONTAINS(mistake(""), "0: expected '('");
  CHECK_CONTAINS(mistake("101"), "3: expected '('");
  CHECK_CONTAINS(mistake("(10"), "3: expected ')'");
  CHECK_CONTAINS(mistake("(1x0)"), "2: expected ')'");
  CHECK_CONTAINS(mistake("1()"), "2: the period of this clock word is empty");
  CHECK_CONTAINS(mistake("(1^0)"), "4: the period of this clock word is empty");
  CHECK_CONTAINS(mistake("(1^)"), "3: expected an exponent");
  CHECK_CONTAINS(mistake("([10)"), "4: expected ']'");
  CHECK_CONTAINS(mistake("(1^{H})"), "4: 'H' is not an enum constant");
  CHECK_CONTAINS(mistake("({1 - 2})"),
                 "2: a letter or exponent of a clock word cannot be negative");
  CHECK_CONTAINS(mistake("({1 / 0})"), "4: division by zero");
  CHECK_CONTAINS(mistake("(1) on ODD"), "7: no clock is named 'ODD'");
  CHECK_CONTAINS(mistake("(1) on not (2)"), "7: 'not' needs a word of zeros and ones");
  CHECK_CONTAINS(mistake("(1)(1)"), "3: expected 'on' or the end");
  CHECK_INT(clock_parse(memory, "(1)\0(0)", 7, &(clock_scope){0}).offset, 3);
}

static void words_past_the_limits_are_too_large(void) {
  CHECK_CONTAINS(mistake("([10]^1000000000)"), "1: this clock word is too large");
  CHECK_CONTAINS(mistake("(1^99999999999999999999999)"), "too large");
  CHECK_CONTAINS(mistake("({1 << 40}^{1 << 40})"), "too large");
  CHECK_CONTAINS(mistake("(1 0^99999999) on (1 0^99999999)"), "too large");
  char deep[200] = "(";
  memset(deep + 1, '[', 100);
  CHECK_CONTAINS(mistake(deep), "nested too deeply");
}

/* Each text ends where its allocation does, so that a sanitizer sees any read past it. */
static void random_texts_parse_or_fail_inside_themselves(void) {
  static const char *const pieces[] = {"(", ")", "(", ")",  "0", "1",  "1",    "7",   "^",
                                       "[", "]", "{", "}",  " ", "W",  " on ", "not", "EVEN",
                                       "-", "*", "/", "<<", "%", "0x", "\xff", "(10)"};
  int accepted = 0;
  for (int trial = 0; trial < 60000; trial++) {
    arena *outer = memory;
    memory = arena_create();
    text source = text_create(memory);
    text_add(&source, "%s", trial % 2 ? "(1" : "");
    for (int count = random_below(7); count > 0; count--)
      text_add(&source, "%s", pieces[random_below(COUNT_OF(pieces))]);
    text_add(&source, "%s", trial % 2 ? ")" : "");
    char *exact = strdup(source.bytes);
    parsed_clock result = parse(exact);
    if (result.w)
      accepted += CHECK(word_equal(result.w, clock_of(spelled(result.w))));
    else
      CHECK(result.cause && result.offset <= source.length);
    free(exact);
    arena_destroy(memory);
    memory = outer;
  }
  CHECK(accepted > 1000);
}

int main(void) {
  memory = arena_create();
  RUN(every_form_is_read);
  RUN(mistakes_are_located);
  RUN(words_past_the_limits_are_too_large);
  RUN(random_texts_parse_or_fail_inside_themselves);
  arena_destroy(memory);
  return check_status();
}

/* Checks for unit tests. A test is a set of groups, each a function that makes some checks:

     static void words_are_normalised(void) { CHECK_STRING(normal("1(01)"), "(10)"); }
     int main(void) { RUN(words_are_normalised); return check_status(); }  */

#ifndef STREAMCLK_TESTSUITE_CHECK_H
#define STREAMCLK_TESTSUITE_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Each check returns whether it held, and the group goes on either way. */
#define CHECK(condition) check_true((condition), #condition, __LINE__)
#define CHECK_INT(got, want) check_int((long long)(got), (long long)(want), #got, __LINE__)
#define CHECK_STRING(got, want) check_text((got), (want), true, #got, __LINE__)
#define CHECK_CONTAINS(text, part) check_text((text), (part), false, #text, __LINE__)

/* Runs a group, which passes if it makes some checks and they all hold. */
#define RUN(group) check_group(group, #group)

static struct {
  long made;
  long failed;
} checks;

static inline bool check_true(bool held, const char *expression, int line) {
  checks.made++;
  if (!held) {
    checks.failed++;
    printf("line %d: check of %s failed\n", line, expression);
  }
  return held;
}

static inline bool check_int(long long got, long long want, const char *expression, int line) {
  if (check_true(got == want, expression, line))
    return true;
  printf("  got %lld, wanted %lld\n", got, want);
  return false;
}

static inline bool check_text(const char *got, const char *want, bool whole, const char *expression,
                              int line) {
  bool held = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);
  if (check_true(held, expression, line))
    return true;
  printf("  got:    %s\n  wanted: %s\n", got ? got : "(null)", want);
  return false;
}

static inline void check_group(void (*group)(void), const char *name) {
  long made = checks.made;
  long failed = checks.failed;
  group();
  check_true(checks.made > made, "the group checking anything", 0);
  printf("%s: %s\n", checks.failed == failed ? "PASS" : "FAIL", name);
  fflush(stdout);
}

/* Returns what main should. */
static inline int check_status(void) {
  return checks.failed > 0;
}

#endif

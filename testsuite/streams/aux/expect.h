/* Checks for the tests of streams. A test ends with `return failures;`. */
#ifndef EXPECT_H
#define EXPECT_H

#include <streamclk.h>

#include <stdio.h>
#include <string.h>

static int failures;

#define EXPECT(...)                                                                                \
  ((__VA_ARGS__) ? (void)0 : (void)(failures = 1, printf("line %d: %s\n", __LINE__, #__VA_ARGS__)))

/* The plain array holds exactly these items of type T. */
#define EXPECT_ITEMS(T, array, ...)                                                                \
  EXPECT(sizeof(array) == sizeof((T[]){__VA_ARGS__}) &&                                            \
         memcmp(array, (T[]){__VA_ARGS__}, sizeof(array)) == 0)

/* The stream, flattened, holds exactly these items of type T. */
#define EXPECT_STREAM(T, stream, ...)                                                              \
  do {                                                                                             \
    T got_[sizeof((T[]){__VA_ARGS__}) / sizeof(T)];                                                \
    sclk_flatten(got_, stream);                                                                    \
    EXPECT_ITEMS(T, got_, __VA_ARGS__);                                                            \
  } while (0)

static struct {
  int count;
  int code;
  int line;
  char message[512];
} faults;

static inline void note_fault(const sclk_error *error, void *context) {
  EXPECT(context == &faults);
  faults.count++;
  faults.code = error->code;
  faults.line = error->line;
  snprintf(faults.message, sizeof faults.message, "%s", error->message);
}

/* The statement faults once, with this code and a message that holds `text`. */
#define EXPECT_FAULT(wanted, text, ...)                                                            \
  do {                                                                                             \
    faults.count = 0;                                                                              \
    sclk_set_error_handler(note_fault, &faults);                                                   \
    __VA_ARGS__;                                                                                   \
    sclk_set_error_handler(NULL, NULL);                                                            \
    EXPECT(faults.count == 1 && faults.code == (wanted) && strstr(faults.message, text));          \
  } while (0)

/* A number that the compiler cannot know. */
static inline int hidden(int value) {
  volatile int copy = value;
  return copy;
}

#endif

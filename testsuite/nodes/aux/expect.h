/* Checks for the tests of nodes, beyond those for streams. A test ends with `return failures;`. */
#ifndef TESTSUITE_NODES_AUX_EXPECT_H
#define TESTSUITE_NODES_AUX_EXPECT_H

#include "testsuite/streams/aux/expect.h"

#include <stdbool.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The array starts with these values. */
#define EXPECT_TOKENS(array, ...)                                                                  \
  do {                                                                                             \
    __typeof__((array)[0]) tokens_[] = {__VA_ARGS__};                                              \
    for (size_t i_ = 0; i_ < LENGTH(tokens_); i_++)                                                \
      EXPECT((array)[i_] == tokens_[i_]);                                                          \
  } while (0)

#endif

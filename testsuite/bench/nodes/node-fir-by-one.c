/* A 64-tap filter, in pieces of one token. */

#define DOWN 1
#define TAPS 64

#include "testsuite/bench/nodes/single.h"

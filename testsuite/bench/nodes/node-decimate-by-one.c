/* A 64-tap filter that keeps one sample in four, in pieces of one token. */

#define DOWN 4
#define TAPS 64

#include "testsuite/bench/nodes/single.h"

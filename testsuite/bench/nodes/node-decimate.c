/* A 64-tap filter that keeps one sample in four, in pieces of 4,096. */
/* bench-peer: vectors -DVECTORS -mprefer-vector-width=512 */
/* bench-peer: liquid -DLIQUID -lliquid */
/* bench-peer: volk -DVOLK -lvolk */

#define UP 1
#define DOWN 4
#define TAPS 64

#include "testsuite/bench/nodes/filter.h"

/* 3:2 polyphase resampling with 32 taps a phase, in pieces of 4,096. */
/* bench-peer: vectors -DVECTORS -mprefer-vector-width=512 */
/* bench-peer: liquid -DLIQUID -lliquid */
/* bench-peer: volk -DVOLK -lvolk */

#define UP 3
#define DOWN 2
#define TAPS 32

#include "testsuite/bench/nodes/filter.h"

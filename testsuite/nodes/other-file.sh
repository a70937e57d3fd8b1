#!/bin/bash
# Nodes in another file: generated prototypes, and what happens when they go stale.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

aux=$SRCDIR/testsuite/nodes/aux
header=-fplugin-arg-streamclk-header=library.h

compile() {
  plugin_gcc -I. -I"$SRCDIR" -Wall -Wextra -c "$@"
}

link_and_run() {
  plain_gcc "$@" "$RUNTIME" -lm -o client && run_program ./client
}

check_silent "a library writes its prototypes" compile -O2 "$header" "$aux/library.c"
check_output "they hold a version, the state and the clocks" \
  'sclk_signature\("version 1; state [0-9]+ align 16; value; in \(1\); out \(1\)"\)' cat library.h
check_output "and which outputs wait" 'in \(1\); out \(1\) waits 0"' cat library.h
check_output "and the parameters as C writes them" \
  'void split\(sclk_stream uint8_t x\[2\], sclk_out int sum, sclk_out int odd\);' cat library.h
check_silent "a client compiles against them" compile -O2 "$aux/client.c"
check "and runs" link_and_run client.o library.o
check_refused "a cycle through a node that waits is refused" 'the cycle y -> through -> y' \
  compile -DCYCLE "$aux/client.c" -o cycle.o

cp library.h first.h
check_silent "the definition agrees with them under other flags" \
  compile -O0 -ffast-math -include first.h "$aux/library.c" -o plain.o
check "and serves the same client" link_and_run client.o plain.o

check_refused "a changed definition is told to write them again" \
  "'echo' has changed its state.*write the prototype again" \
  compile -DDELAY=5000 -include first.h "$aux/library.c" -o changed.o
check_silent "unless it is writing them" \
  compile -DDELAY=5000 -include library.h "$header" "$aux/library.c" -o changed.o
check_refused "an old client does not link with it" 'undefined reference to .echo\.sclk_node' \
  link_and_run client.o changed.o

sed 's/version 1/version 99/' first.h >later.c
check_refused "a later release's prototype is named as one" 'written by a later release' compile later.c
sed 's/; value; in (1)/; in (1/' first.h >damaged.c
check_refused "a damaged one too" "this signature of 'echo' is damaged" compile damaged.c
check_refused "a header that cannot be written is an error" "cannot write 'missing/x.h'" \
  compile -fplugin-arg-streamclk-header=missing/x.h "$aux/library.c"

# Users keep prototypes, and the libraries that they name, so this must hold in every release.
cat >stored.c <<'C'
#include <streamclk.h>
sclk_node sclk_signature("version 1; state 8448 align 16; value; in (10); out data 1 (1) waits 1 endless")
void stored(float gain, sclk_stream int x[3], sclk_out unsigned char y);
_Static_assert(sizeof(sclk_state(stored)) == 8448, "the state's size");
void start(sclk_state(stored) *s) { sclk_reset(stored, s); }
C
check_output "a prototype of version 1 names the same symbol" 'stored\.sclk_node\.8c23d872e59e45ed' \
  plugin_gcc -S stored.c -o -

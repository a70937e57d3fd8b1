#!/bin/bash
# The plugin's arguments on chains of calls, and what is exported of a kernel.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

cat >two.c <<'C'
#include <streamclk.h>
sclk_kernel void next(sclk_stream int x, sclk_out int r) { r = x + 1; }
__attribute__((noipa)) void twice(int n, int x[n], int y[n]) {
  sclk_stream int t[];
  next(x, t);
  next(t, y);
}
__attribute__((noipa)) void once(int n, int x[n], int y[n]) { next(x, y); }
int main(void) {
  int a[101] = {0}, b[100];
  twice(100, a, b);
  twice(100, a, a);
  twice(100, a, a + 1);
  once(100, b, b);
  return a[100] != 4 || b[99] != 3;
}
C

build() {
  plugin_gcc -O2 -fopt-info-loop-optimized-missed "${@/#/-fplugin-arg-streamclk-}" two.c "$RUNTIME" \
    -lm -o two 2>&1 | grep -E 'streamclk|stage|requires'
  run_program ./two
}

check_output "both chains are rebuilt" "fused into one loop.*'next' as one loop" build
check_output "force changes nothing" "fused into one loop.*'next' as one loop" build force
check_output "limit=1 rebuilds the first" "fused into one loop.*limit=1 is reached" build limit=1
check_silent "disable rebuilds none" build disable
check_output "dump=streams shows the plan" "stage 1: next .*in phase 0.*'x' and 'y' overlap" \
  build dump=streams
check_output "trace counts the overlapping call alone" "1 because 'x' and 'y' overlap" build trace

cat >other.c <<'C'
#include <streamclk.h>
sclk_kernel void greatest(sclk_stream int x, sclk_out int r);
int main(void) { int a[1] = {0}; greatest(a, a); }
C
check_refused "a prototype with another role does not link" "undefined.*greatest" \
  plugin_gcc other.c "$SRCDIR/testsuite/streams/aux/library.c" "$RUNTIME" -lm -o other
check_refused "the header needs the plugin" "needs its plugin" \
  plain_gcc -I"$SRCDIR/runtime/include" -c other.c
check_refused "packed structs would not match the library's" "before any #pragma pack" \
  plugin_gcc -fpack-struct -c other.c
check "debugging information changes no code" plugin_gcc -O2 -fcompare-debug -c two.c

#!/bin/bash
# The runtime, itself built under the sanitizers, has no races, leaks or undefined behaviour.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

# Old releases of the sanitizers cannot cope with the address randomisation of new kernels.
run_unrandomised() {
  if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

busy() {
  local options=("-fsanitize=$1" -fno-sanitize-recover=all -g -pthread)
  plain_gcc "${options[@]}" -I"$SRCDIR" -I"$SRCDIR/runtime/include" -DSCLK_BUILDING_RUNTIME \
    -c "$SRCDIR"/runtime/*.c &&
    for level in -O0 -O2; do
      plugin_gcc "${options[@]}" "$level" "$SRCDIR/testsuite/streams/aux/busy.c" ./*.o -lm -o busy &&
        run_unrandomised ./busy || return
    done
}

echo 'int main(void) { return 0; }' >empty.c
for sanitizers in thread address,undefined; do
  if [ -z "$EMULATOR" ] && plain_gcc -fsanitize="$sanitizers" empty.c -o empty 2>/dev/null &&
    run_unrandomised ./empty 2>/dev/null; then
    check_output "clean under $sanitizers" "^(4 threads agree, 3 faults in each turn.?){2}$" \
      busy "$sanitizers"
  else
    skip "-fsanitize=$sanitizers"
  fi
done

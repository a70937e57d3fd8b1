#!/bin/bash
# The .npy reader survives damaged files. FUZZ_SEED and FUZZ_COUNT choose others.
. "$TESTLIB/check.sh"

sanitize=(-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
echo 'int main(void) { return 0; }' >empty.c
if [ -n "$EMULATOR" ] || ! { plain_gcc "${sanitize[@]}" empty.c && ./a.out; } 2>/dev/null; then
  sanitize=()
fi

check_silent "the reader builds" plain_gcc -g "${sanitize[@]}" -D_GNU_SOURCE -DSCLK_BUILDING_RUNTIME \
  -I"$SRCDIR" -I"$SRCDIR/runtime/include" "$SRCDIR/testsuite/byname/aux/fuzz.c" \
  "$SRCDIR"/tools/run/{conversion,formats,input,npy_read,progress,signals,support,values}.c \
  "$RUNTIME" -Wl,--wrap=exit -pthread -lm -o fuzz
ASAN_OPTIONS=detect_leaks=0 check_output "many load, and many are refused" \
  '^[0-9]{4,} loaded, [0-9]{4,} refused$' run_program ./fuzz "${FUZZ_SEED:-1}" "${FUZZ_COUNT:-20000}"

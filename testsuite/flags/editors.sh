#!/bin/bash
# An editor finds no fault in sources that use the plugin, while its compiler still builds none.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

if ! command -v clangd >/dev/null; then
  skip "clangd"
  exit
fi

# faults_in FILE: prints the errors that clangd would show.
faults_in() {
  clangd --clang-tidy=false --check="$1" --check-lines=1 2>&1 | sed -n '/^E\[.*Line [0-9]/p'
}

printf '%s\n' -Wall "-fplugin=$PLUGIN" -fplugin-arg-streamclk-report "-I$SRCDIR/runtime/include" \
  >compile_flags.txt
cat >definitions.c <<'C'
#include <streamclk.h>
sclk_kernel void blur(sclk_stream float x[3], sclk_out float r, sclk_accumulate(+) double sum,
                      sclk_mout int found) {
  r = sclk_at(x, -1, 0)[2] + (float)sclk_random(1, 0);
  sum = r;
  found = (int)sclk_index(0);
  sclk_push(found);
}
sclk_node void smooth(sclk_stream float x sclk_clock("(2)"), sclk_out float y) {
  float w[3] = sclk_window(sclk_delay(x, 2, 0), 3, 1);
  y = sclk_merge("(10)", w[0], sclk_buffer(sclk_fby(0, w[2])));
}
static sclk_state(smooth) state;
C
cp "$SRCDIR"/testsuite/flags/aux/*.c "$SRCDIR"/doc/examples/{n-body,codec}.c .
for file in marked.c definitions.c; do
  check_silent "$file, with nothing set" faults_in "$file"
done

cp "$SRCDIR/doc/examples/project/.clangd" .
for file in streams.c n-body.c codec.c; do
  check_silent "$file, with the manual's settings" faults_in "$file"
done
echo 'sclk_kernel void wrong(sclk_out int r) { r = missing; }' >>definitions.c
check_output "a real mistake still shows" "undeclared identifier 'missing'" faults_in definitions.c

if command -v clang >/dev/null; then
  check_refused "clang builds nothing" "needs its plugin" clang -c "-I$SRCDIR/runtime/include" \
    -xc - <<<'#include <streamclk.h>'
fi

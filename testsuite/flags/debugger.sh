#!/bin/bash
# Under -g, a breakpoint in a kernel is hit, and the backtrace shows its line.
# shellcheck source=aux/common.sh
. "$SRCDIR/testsuite/flags/aux/common.sh"

if [ -n "$EMULATOR" ] || ! gdb -nx -batch -ex run true 2>&1 | grep -q 'exited normally'; then
  skip "gdb"
  exit
fi

expect_from streams.c
line=$(grep -n 'The debugger stops here' program.c | cut -d: -f1)
for option in -O0 -fplugin-arg-streamclk-disable -O2; do
  build -g "$option" program.c
  check_output "$option" "#0 [^#]* at program.c:$line.*main \(\)" \
    gdb -nx -batch -ex "break program.c:$line" -ex 'run >/dev/null' -ex backtrace ./program
done

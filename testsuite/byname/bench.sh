#!/bin/bash
# The benchmark of calls by name runs, and finds that streamclk-run gives what a direct call does.
. "$TESTLIB/check.sh"

if [ -n "$EMULATOR" ] || ! command -v python3 >/dev/null; then
  skip "make bench BENCH=by-name"
  exit
fi

ln -s "$BUILDDIR"/{streamclk.so,streamclk-run,libstreamclk.so*} .
check_output "a row for each node and kernel" 'feedback +[0-9.]+ .s.*blur, 262144 elements +[0-9]' \
  python3 -B "$SRCDIR/testsuite/bench/by_name.py" --gcc="$GCC" --size=small --rounds=1

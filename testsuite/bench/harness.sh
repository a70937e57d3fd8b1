#!/bin/bash
# `make bench` prints its table, skips a peer that is missing, and fails when results differ.
. "$TESTLIB/check.sh"

if [ -n "$EMULATOR" ] || ! command -v python3 >/dev/null; then
  skip "make bench"
  exit
fi

bench() {
  python3 -B "$SRCDIR/testsuite/bench/bench.py" --gcc="$GCC" --build-folder=. --size=small \
    --rounds=1 "$@"
}
ln -s "$PLUGIN" "$RUNTIME" .

check_output "a row for each benchmark, and their mean" \
  'transpose +[0-9.]+ [nu]s +[0-9.]+ .*all \(2\) +[0-9.]+.*All results shown match' \
  bench --builds=streamclk --plot=plot.svg transpose 'lapl*'
check "a plot of them" grep -q '>transpose</text>' plot.svg
check_output "a peer that is not installed" "polly is skipped" \
  bench --builds=polly --clang=no-such-clang transpose
check_refused "results that differ" "error: matrix-vector, streamclk: its results differ" \
  bench --builds=streamclk --options=-ffast-math matrix-vector
check_refused "an unknown name" "no benchmark matches 'sort'.*transpose" bench sort

#!/bin/bash
# What the plugin's arguments and the level of optimisation do to marked loops.
. "$TESTLIB/check.sh"

source=$SRCDIR/testsuite/loops/aux/two-nests.c
arg=-fplugin-arg-streamclk

# compile OPTIONS...: leaves the messages in a file.
compile() {
  plugin_gcc -O2 -I"$SRCDIR" "$source" "$arg-isa=none" -fopt-info-loop-optimized-missed "$@" 2>messages
}

# count_is N PATTERN: the messages have N lines that match.
count_is() {
  [ "$(grep -cE "$2" messages)" -eq "$1" ] || ! grep streamclk messages
}

compile "$arg-force" -S
check "marked nests are rebuilt, and no others" count_is 2 'optimized: streamclk: rebuilt'
check "a refusal is a warning" count_is 1 "warning: streamclk: .*'printf'"
check "and a remark" count_is 1 "missed: streamclk: left as written: .*'printf'"
check "there is no report unasked" count_is 0 'note: streamclk'

compile "$arg-force" "$arg-quiet" "$arg-report" "$arg-limit=1" -S
check "quiet drops the warning" count_is 0 'warning:'
check "limit=1 rebuilds the first region" count_is 1 'two-nests.c:7:.*optimized: streamclk'
check "and leaves the others" count_is 2 'missed: streamclk: .*limit=1'
check "report shows the schedule" count_is 1 'note: streamclk: rebuilt'

compile "$arg-force" "$arg-auto" -S
check "auto takes unmarked nests" count_is 1 'two-nests.c:30:.*optimized: streamclk'
check "and warns of none" count_is 1 'warning:'

for options in -O0 -Og "$arg-disable"; do
  compile "$arg-force" "$arg-report" "$options" -S -o with.s
  check "$options ignores marks without a word" count_is 0 'streamclk:'
  plain_gcc -O2 "${options/#$arg*/-O2}" -ffp-contract=off -I"$SRCDIR" "$source" -S -o without.s
  check "$options gives plain GCC's code" cmp with.s without.s
done

compile "$arg-force" "$arg-trace" -o traced
check_output "trace counts runs, with no library" \
  "two-nests.c:7: streamclk: runs: [1-9][0-9]* rebuilt, [1-9][0-9]* as written" run_program ./traced
check_output "trace names the guard" "[1-9][0-9]* because '[ab]' and '[ab]' overlap" run_program ./traced

grep -v '#pragma' "$source" >unmarked.c
plugin_gcc -O2 -I"$SRCDIR" -c unmarked.c -o with.o
plain_gcc -O2 -ffp-contract=off -I"$SRCDIR" -c unmarked.c -o without.o
check "a file with no marks gives the same object" cmp with.o without.o

echo '#pragma streamclk kernel' >last.c
check_refused "a mark at the end of the file" 'last.c:1:.*nothing to mark' plugin_gcc -c last.c

#!/bin/bash
# Marked loops are rebuilt, and keep their results, in the ways that programs get built.
. "$TESTLIB/check.sh"

source=$SRCDIR/testsuite/loops/aux/two-nests.c
arg=-fplugin-arg-streamclk
common=(-O2 -I"$SRCDIR" "$arg-force" "$arg-quiet" "$arg-trace" "$arg-isa=none")

plain_gcc -O1 -ffp-contract=off -I"$SRCDIR" "$source" -o plain && run_program ./plain >expected

# works SOURCE OPTIONS...: both nests run rebuilt, with the right results.
works() {
  plugin_gcc "${common[@]}" "$@" -o program && run_program ./program >actual 2>trace &&
    cmp expected actual && [ "$(grep -c 'runs: [1-9][0-9]* rebuilt' trace)" -eq 2 ]
}

for options in "-g -fcompare-debug" "-flto -g" "-Os -fPIC" "-fwrapv -fno-strict-aliasing" \
  "-fexceptions -frounding-math" "--coverage" "-Wall -Wextra -Wno-unused-parameter -Werror"; do
  read -ra words <<<"$options"
  check "$options" works "$source" "${words[@]}"
done

plugin_gcc -I"$SRCDIR" -E "$source" -o expanded.i
check "preprocessed apart" works expanded.i

sed 's/#pragma streamclk kernel/#pragma streamclk \\\n kernel \/* why *\/ noalias/; s/$/\r/' "$source" |
  sed '0,/noalias/s/noalias//' >crlf.c
check "CRLF line ends, continued lines and comments" works crlf.c

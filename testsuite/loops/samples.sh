#!/bin/bash
# Programs in the styles of real code print what plain GCC's build prints. Each take-* is rebuilt
# with no warning and runs the new code. Each trap-* tempts an optimiser to go wrong.
. "$TESTLIB/check.sh"

# No two iterations of any loop of these are independent.
sequential=" take-wavefront-recurrence "

native=(-march=native -fplugin-arg-streamclk-isa=none)
[ -z "${EMULATOR:-}" ] || native=()

# same_output OPTIONS...: leaves the compiler's messages and the trace in files.
same_output() {
  plugin_gcc "${program[@]}" -fplugin-arg-streamclk-trace -fopt-info-loop-optimized "$@" \
    -o rebuilt 2>messages && run_program ./rebuilt >actual 2>trace && cmp expected actual
}

for source in "$SRCDIR"/testsuite/loops/samples/*.c; do
  name=$(basename "$source" .c)
  program=("$source" -I"$SRCDIR" -lm)
  plain_gcc -O1 -ffp-contract=off "${program[@]}" -o plain && run_program ./plain >expected
  check "$name: same output by the cost model" same_output -O2
  check "$name: same output when forced" same_output -O3 "${native[@]}" -fplugin-arg-streamclk-force
  [[ $name == take-* ]] || continue
  check_refused "$name: no warning" '^$' grep warning messages
  check_output "$name: runs the new code" 'runs: [1-9][0-9]* rebuilt' cat trace
  [[ $sequential == *" $name "* ]] || check_output "$name: vectorised" vector grep -o 'streamclk: .*' messages
done

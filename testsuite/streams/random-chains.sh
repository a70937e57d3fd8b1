#!/bin/bash
# Random chains of kernels and operators, against a naive interpreter, bit for bit.
# CHAIN_SEED and CHAIN_COUNT choose others.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

seed=${CHAIN_SEED:-1}
count=${CHAIN_COUNT:-30}
aux=$SRCDIR/testsuite/streams/aux
plain_gcc -O2 -ffp-contract=off -I"$SRCDIR" -c "$aux/naive.c"

# agree FIRST COUNT OPTIONS...: those chains build and give the interpreter's results.
agree() {
  python3 -B "$aux/generate.py" "$1" "$2" >chains.c &&
    plugin_gcc -I"$SRCDIR" "${@:3}" chains.c naive.o "$RUNTIME" -lm -o chains &&
    run_program ./chains
}

check "plain chains agree" agree "$seed" $((3 * count)) -O0
check_output "fused chains agree" "fused into one loop.*loops over each tile.*chains agree" \
  agree "$seed" "$count" -O3 -fopt-info-loop-optimized
check "so do others, through the scheduler and on the base vector unit" \
  agree $((seed + count)) "$count" -O2 -fplugin-arg-streamclk-{force,isa=none}

apart() {
  python3 -B "$aux/generate.py" "$1" "$2" >chains.c &&
    plugin_gcc -I"$SRCDIR" -O2 -fplugin-arg-streamclk-report -DKERNELS_ALONE -c chains.c -o kernels.o &&
    agree "$1" "$2" -O0 -DKERNELS_ELSEWHERE kernels.o
}

check_output "and those whose kernels are vector loops in another file" \
  "that run apart take vectors.*chains agree" apart $((seed + 2 * count)) $((count / 3))

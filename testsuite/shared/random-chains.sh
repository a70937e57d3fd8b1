#!/bin/bash
# The random chains of testsuite/streams on shared arrays, against the same naive interpreter. Every
# process checks every result. CHAIN_SEED and CHAIN_COUNT choose others.
# shellcheck source=testsuite/shared/aux/mpi.sh
. "$SRCDIR/testsuite/shared/aux/mpi.sh"

seed=${CHAIN_SEED:-1}
count=${CHAIN_COUNT:-16}
plain_gcc -O2 -ffp-contract=off -I"$SRCDIR" -c "$SRCDIR/testsuite/streams/aux/naive.c"

# build FIRST COUNT OPTIONS...
build() {
  python3 -B "$SRCDIR/testsuite/shared/aux/generate.py" "$1" "$2" >chains.c &&
    shared_gcc "${@:3}" chains.c naive.o -o chains
}

agree_on_each_count() {
  for processes in 1 2 3 4; do
    check_output "$1 chains agree on $processes" "chains agree" launch $processes ./chains
  done
}

check "plain chains build" build $((seed + count)) $((2 * count)) -O0
agree_on_each_count plain
check_output "fused chains build" "fused into one loop" \
  build "$seed" "$count" -O2 -fopt-info-loop-optimized -fplugin-arg-streamclk-isa=none
agree_on_each_count fused

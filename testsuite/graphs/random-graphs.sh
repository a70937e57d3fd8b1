#!/bin/bash
# Random graphs, with shuffled equations, against the straight-line C that they came from.
# GRAPH_SEED and GRAPH_COUNT choose others.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

seed=${GRAPH_SEED:-1}
count=${GRAPH_COUNT:-4}

# agree 'FIRST COUNT [EQUATIONS]' OPTIONS...: those graphs build and give the same bits.
agree() {
  local which
  read -ra which <<<"$1"
  python3 -B "$SRCDIR/testsuite/graphs/aux/generate.py" "${which[@]}" >graphs.c &&
    plugin_gcc -I"$SRCDIR" "${@:2}" graphs.c "$RUNTIME" -lm -o graphs &&
    run_program ./graphs
}

check "plain graphs agree" agree "$seed $((8 * count))" -O0
check_output "optimised graphs agree" "rebuilt.*graphs agree" \
  agree "$seed $count" -O2 -fopt-info-loop-optimized
check_output "so does one that is too large for the usual copies" "rebuilt.*graphs agree" \
  agree "$seed 1 400" -O1 -fno-checking -fopt-info-loop-optimized

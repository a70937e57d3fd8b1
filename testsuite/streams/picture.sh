#!/bin/bash
# The example that finds edges reads and writes PGM files.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

check_output "its calls fuse" "'to_unit',.*'keep_strong' fused" \
  plugin_gcc -O2 -fopt-info-loop-optimized "$SRCDIR/doc/examples/edges.c" "$RUNTIME" -lm -o edges

# Three rows, each black on the left and white on the right.
printf 'P5\n# a comment\n8 3\n200\n' >step.pgm
printf '\0\0\0\0\310\310\310\310%.0s' 1 2 3 >>step.pgm
printf 'P5\n8 3\n255\n' >expected.pgm
printf '\0\0\0\277\277\0\0\0%.0s' 1 2 3 >>expected.pgm
check "it converts a picture" run_program ./edges step.pgm edges.pgm
check "the edge is where the step was" cmp edges.pgm expected.pgm

head -c 30 step.pgm >short.pgm
check_refused "a picture that is cut short" "short.pgm: is cut short" \
  run_program ./edges short.pgm edges.pgm

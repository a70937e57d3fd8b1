#!/bin/bash
# Whole-stream calls on threads: any number gives the same tokens, and none races.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

source=$SRCDIR/testsuite/nodes/aux/pipeline.c

check_silent "it builds" plugin_gcc -O2 -fopenmp -I"$SRCDIR" "$source" "$RUNTIME" -lm -o pipeline
OMP_NUM_THREADS=4 check_output "stages spread over threads" 'shared' run_program ./pipeline
OMP_NUM_THREADS=1 check_output "one thread will do" 'alone' run_program ./pipeline
OMP_NUM_THREADS=4 OMP_THREAD_LIMIT=2 check "so will fewer than were asked for" run_program ./pipeline

# The detector must see the runtime's own accesses, so that is built in.
echo 'int main(void) { return 0; }' >empty.c
if [ -z "${EMULATOR:-}" ] && plain_gcc -fsanitize=thread empty.c -o empty && ./empty; then
  plain_gcc -O1 -fsanitize=thread -DSCLK_BUILDING_RUNTIME -I"$SRCDIR" -I"$SRCDIR/runtime/include" \
    -c "$SRCDIR"/runtime/node/*.c
  plugin_gcc -O1 -fopenmp -fsanitize=thread -I"$SRCDIR" "$source" ./*.o "$RUNTIME" -lm -o watched
  OMP_NUM_THREADS=3 check_output "ThreadSanitizer finds no race" '^(shared|alone)$' ./watched
else
  skip "ThreadSanitizer does not run here"
fi

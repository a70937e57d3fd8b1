#!/bin/bash
# What the plugin's arguments and GCC's flags do to nodes.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

source=$SRCDIR/doc/examples/stutter.c
argument=-fplugin-arg-streamclk

compile() {
  plugin_gcc -O2 -c "$source" -fopt-info-loop-optimized-missed "$@"
}

runs_with() {
  plugin_gcc "$@" "$source" "$RUNTIME" -lm -o stutter && run_program ./stutter
}

remarks() {
  compile "$@" 2>&1 | grep -c 'streamclk: rebuilt'
}

same_object_twice() {
  compile -o first.o && compile -o second.o && cmp first.o second.o
}

check_output "each batch loop gives a remark" '^2$' remarks
check_output "limit= counts them" '^1$' remarks $argument-limit=1
check_refused "disable leaves none" '^0$' remarks $argument-disable
check_output "dump=equations" 'sclk_merge 1\(0\)' compile $argument-dump=equations
check_output "dump=clocks" 'sclk_buffer k%[0-9]+ :: \(01\)' compile $argument-dump=clocks
check_output "dump=batches" 'loop, token by token, on demand' compile $argument-dump=batches
check_output "the batches reach the scheduler" 'schedule: stutter\.stage' compile $argument-dump=schedule
check "the same input gives the same object" same_object_twice

for flags in "-O2 $argument-disable" "-O2 -flto -g" "-Os -fcompare-debug -fPIC" "-Og --coverage"; do
  read -ra words <<<"$flags"
  check_output "it runs under $flags" '0 0 1 1 2 2' runs_with "${words[@]}"
done

check "dot= writes a picture of each node" compile $argument-dot=pictures
check_output "with sizes and clocks" 'buffer size 1.*label="\(01\)"' cat pictures/stutter.dot
if command -v dot >/dev/null; then
  check_silent "that Graphviz draws" dot -Tsvg -O pictures/weave.dot pictures/stutter.dot pictures/nat.dot
else
  skip "Graphviz is not installed"
fi

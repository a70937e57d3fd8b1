#!/bin/bash
# streamclk-run with nodes: endless pipes, streams that end apart, interruptions and progress.
# shellcheck source=testsuite/byname/aux/common.sh
. "$SRCDIR/testsuite/byname/aux/common.sh"

build_library "$aux/library.c" k.so -O1 -fplugin-arg-streamclk-isa=none
read -ra tool <<<"timeout 60 ${EMULATOR:-}"
tool+=("$BUILDDIR/streamclk-run")

counting() {
  "${tool[@]}" k.so count step="$1" n=- "${@:2}"
}
last_of() {
  head -c $((4 * $1)) | tail -c 4 | numbers d4 cat
}

check_output "windows, with a partial one left" '^21 43$' \
  numbers f4 run k.so halve h=1,10 x=1,2,3,4,5 y=-
check_output "an empty input" '^$' run k.so odd x=/dev/null y=-
check_output "an endless output, cut by --shape" '^0 3 6$' numbers d4 counting 3 --shape=3
check_refused "or else refused for a file" 'n.raw: would never end' run k.so count step=1 n=n.raw
check_refused "too few tokens for --shape" 'is to have 3 tokens.*only 2' \
  run k.so odd x=1,2,3 y=y.raw -s y=3
check_refused "a .npy header of unknown length on a pipe" 'needs the length first' \
  run --npy k.so odd x=1 y=-

endless_pipeline() {
  counting 1 | "${tool[@]}" k.so odd x=- y=- | last_of 1000000
}
check_output "endless pipes, ended by their reader" '^1999999$' endless_pipeline

# 200 MB pass through a process that may have 64.
in_little_memory() {
  head -c 200000000 /dev/zero | (ulimit -v 65536 && "${tool[@]}" k.so halve h=1,1 x=- y=-) | wc -c
}
if [ -z "$EMULATOR" ]; then
  check_output "memory does not grow with the stream" '^100000000$' in_little_memory
fi

check_output "one input that ends stops an endless one" '^10 21 32$' \
  numbers d4 "${tool[@]}" k.so add a=<(counting 1) b=10,20,30 sum=-
outlives_an_input() {
  "${tool[@]}" k.so both a=<(counting 1) b=5 sum=/dev/null twice=- | last_of 1000001
}
check_output "unless an output still needs that" '^2000000$' outlives_an_input

one_feeder() {
  mkfifo a b
  counting 1 -s 1000000 | tee b >a &
  "${tool[@]}" k.so add a=a b=b sum=- | last_of 1000000
}
check_output "one program feeds two inputs" '^1999998$' one_feeder
one_feeder_for_a_kernel() {
  mkfifo x y
  head -c 4000000 /dev/zero | tee y >x &
  "${tool[@]}" k.so saxpy a=1 x=x y=y r=- | wc -c
}
check_output "a kernel's too" '^4000000$' one_feeder_for_a_kernel
one_drain() {
  mkfifo sum twice
  "${tool[@]}" k.so both a=<(counting 1) b=<(counting 2) sum=sum twice=twice &
  "${tool[@]}" k.so add a=sum b=twice sum=- | last_of 1000000
}
check_output "one program drains two outputs" '^4999995$' one_drain

answers_at_once() {
  mkfifo question answer
  "${tool[@]}" k.so odd x=question y=answer &
  exec 3>question 4<answer
  printf '\7\7' >&3 && sleep 0.1 && printf '\7\7' >&3
  timeout 20 head -c 4 <&4 | numbers x1 cat
}
check_output "a token that comes in parts is answered before the next" '^07 07 07 07$' answers_at_once

interrupted() {
  mkdir out && echo old >out/y.raw && mkfifo silent
  "${tool[@]}" k.so odd x=silent y=out/y.raw &
  while kill -0 $! && ! compgen -G 'out/.s*' >/dev/null; do sleep 0.05; done
  kill $! && wait
  ls -A out && cat out/y.raw
}
check_output "an interrupted run leaves the output as it was" $'^y.raw\nold$' interrupted

# ---- At a terminal

at_terminal() {
  script -qec "$1" /dev/null </dev/null
}
quoted=${tool[*]@Q}
if command -v script >/dev/null && at_terminal true; then
  check_output "standard output is text" '^\{3, \[1.5, 0\], \{5, 4\}\}' \
    at_terminal "$quoted k.so shift by=1,.5,0,0,0 b=2,1,0,4,5 r=-"
  slowly="{ head -c 2000000 /dev/zero; sleep 1.6; } | $quoted k.so odd x=- y=y.raw"
  bash -c "$slowly" >plain.txt 2>&1 &
  at_terminal "$slowly --quiet" >quiet.txt &
  check_output "a long run shows progress, and then removes it" \
    $'\rodd: reading, 2.0 MB, 1 s.*\r +\r$' at_terminal "$slowly"
  wait
  check_silent "but not under --quiet, or elsewhere" cat quiet.txt plain.txt
else
  skip "a terminal"
fi

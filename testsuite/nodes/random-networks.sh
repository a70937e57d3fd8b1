#!/bin/bash
# Random networks with feedback, against a Kahn interpreter. NODE_SEED and NODE_COUNT choose others.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

seed=${NODE_SEED:-1}
count=${NODE_COUNT:-24}
plain_gcc -O2 -I"$SRCDIR" "$SRCDIR/testsuite/nodes/aux/generate.c" -o generate

# refused KIND COUNT: writes that many networks, and lists the numbers of those that are refused.
refused() {
  run_program ./generate "$1" "$seed" "$2" >"$1.c"
  LC_ALL=C plugin_gcc -I"$SRCDIR" -fsyntax-only "$1.c" 2>"$1.log"
  sed -n "s/.*In function 'net\([0-9]*\)':/\1/p" "$1.log"
}

# agree FILE COUNT OPTIONS...: the file builds, and that many networks give the interpreter's tokens.
agree() {
  plugin_gcc -I"$SRCDIR" "${@:3}" "$1" "$RUNTIME" -lm -o networks || return
  for threads in 1 3; do
    OMP_NUM_THREADS=$threads run_program ./networks >verdicts || { tail verdicts && return 1; }
    [ "$(grep -c agrees verdicts)" -eq "$2" ] || return
    [[ $* == *-fopenmp* ]] || break
  done
}

check_silent "every live network with its buffers is accepted" refused live "$count"
check "plain networks agree" agree live.c "$count" -O0
run_program ./generate live $((seed + 1000)) $((count / 3)) >fast.c
check "rebuilt networks agree on any number of threads" agree fast.c $((count / 3)) -O2 -fopenmp

check "every network that deadlocks is refused" \
  test "$(refused dead $((count / 2)) | wc -l)" -eq $((count / 2))
check_refused "and no refusal is a crash" '^$' grep -E 'internal|confused' dead.log

mapfile -t lacking < <(refused bare "$count")
check "some networks that lack buffers are refused" test "${#lacking[@]}" -gt 0
run_program ./generate bare "$seed" "$count" "${lacking[@]}" >accepted.c
check "the others agree" agree accepted.c $((count - ${#lacking[@]})) -O0

#!/bin/bash
# Each program uses threads where it should, and prints what its plain form does with any team.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

here=$SRCDIR/testsuite/threads/aux
export OMP_WAIT_POLICY=passive

# One wider vector unit is enough here.
unit=none
[[ $(plain_gcc -dumpmachine) != x86_64-* ]] || unit=avx2

# build NAME ARGUMENTS...: builds NAME with threads, NAME.plain without, and keeps the remarks.
build() {
  local options=(-O2 -Wall -Wextra -Werror -Wno-unknown-pragmas -I"$SRCDIR" "$here/$1.c")
  plugin_gcc "${options[@]}" -fplugin-arg-streamclk-disable -o "$1.plain" "${@:2}" -lm &&
    plugin_gcc "${options[@]}" -fopenmp -fplugin-arg-streamclk-isa=$unit \
      -fopt-info-loop-optimized="$1.remarks" -o "$1" "${@:2}" -lm
}

# agrees NAME SETTINGS...: with those variables, it prints what the plain form does.
agrees() {
  run_program "./$1.plain" >expected
  (export "${@:2}" && run_program "./$1" >printed) && cmp expected printed
}

check_teams() {
  local threads
  for threads in 1 2 3 7; do
    check "$1 on $threads threads" agrees "$1" OMP_NUM_THREADS="$threads"
  done
  check "$1 with fewer threads than it asks for" agrees "$1" OMP_NUM_THREADS=7 OMP_THREAD_LIMIT=2
}

remarks() {
  grep -c "streamclk: rebuilt.*$2" "$1.remarks"
}

check_silent "marked loops build without the library" build loops -fplugin-arg-streamclk-force
check_output "all but threads(off) use threads" '^10$' remarks loops "; threads"
check_output "four of them are wavefronts" '^4$' remarks loops "; threads in a wavefront"
check_teams loops

check_silent "kernels build" build kernels -fplugin-arg-streamclk-force \
  -I"$SRCDIR/runtime/include" "$RUNTIME"
check_output "all calls but those under threads(off) use threads" '^8$' remarks kernels "; threads"
check_teams kernels

check_silent "calls of kernels from another file build" build apart "$here/apart-kernels.c" \
  -I"$SRCDIR/runtime/include" "$RUNTIME" -pthread
check_teams apart
OMP_NUM_THREADS=3 check_output "other threads take part in them" 'shared' run_program ./apart probe

check_silent "a program with teams of its own builds" build surroundings -frounding-math
check_output "its loops use threads without force" '^4$' remarks surroundings "; threads"
check_teams surroundings
check "teams inside teams" agrees surroundings OMP_NUM_THREADS=2,3 OMP_MAX_ACTIVE_LEVELS=2

regrouped_sums() {
  for threads in 1 2 3 7; do
    OMP_NUM_THREADS=$threads run_program ./surroundings exactly | tail -n 1
  done | uniq | wc -l
}
check_output "a regrouped sum has the same bits with any team" '^1$' regrouped_sums

cat >unmarked.c <<'END'
void twice(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}
END
assembly() {
  plugin_gcc -O2 -S -o - -fplugin-arg-streamclk-auto unmarked.c "$@" | grep -c GOMP_parallel
  true
}
check_output "auto starts no threads" '^0$' assembly -fopenmp
check_output "auto-threads does" '^[1-9]' assembly -fopenmp -fplugin-arg-streamclk-auto-threads
check_output "but not without -fopenmp" '^0$' assembly -fplugin-arg-streamclk-auto-threads
check_output "the report names the loop" 'for i, in vectors, on threads' plugin_gcc -O2 -c -fopenmp \
  -fplugin-arg-streamclk-{auto,auto-threads,report} unmarked.c

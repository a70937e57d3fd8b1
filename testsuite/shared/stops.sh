#!/bin/bash
# When one process goes wrong, all stop with a located message. So does a link without the library.
# shellcheck source=testsuite/shared/aux/mpi.sh
. "$SRCDIR/testsuite/shared/aux/mpi.sh"
ulimit -c 0

source=$SRCDIR/testsuite/shared/aux/stops.c
check "it builds" shared_gcc -O2 "$source" -o stops
check "left alone, it runs" launch 3 ./stops

# Fails with a message of its own if the processes had to be killed for hanging.
stopped() {
  launch 3 ./stops "$@"
  local status=$?
  [[ $status != 124 && $status != 137 ]] || return 0
  echo "status $status"
  return $status
}

check_refused "shapes differ" \
  'stops.c:100: streamclk: shapes differ between processes: \[4\]\[5\] on process 0, but \[4\]\[6\] on process 2' \
  stopped shape
check_refused "memory is short" 'stops.c:100: streamclk: out of memory for a shared memstream' \
  stopped none vast
check_refused "an index is out of range" 'stops.c:102: streamclk: the index 4 is out of range' \
  stopped index
check_refused "one waits elsewhere" \
  'streamclk: process 0 makes the call at [^ ]*stops.c:109, but process 2 waits in the barrier at [^ ]*stops.c:104' \
  stopped barrier
check_refused "one returns early" 'process 2 leaves the scope of the shared memstream at [^ ]*stops.c:101' \
  stopped return
check_refused "one exits" 'stops.c:109: streamclk: process 0 makes the call .* process 2 is ending' \
  stopped exit
check_refused "one calls another kernel" "process 0 calls 'add' at .* but process 1 calls 'peak' at" \
  stopped kernel
check_refused "one ends MPI before its first step" \
  'stops.c:[0-9]+: streamclk: process 0 is ending, but process 1 waits in the barrier' stopped finalise
check_refused "one fails while the others spin" 'status [1-9]' stopped failure

if "$MPIEXEC" --version | grep -q 'Open MPI'; then
  OMPI_MCA_btl=self,tcp OMPI_MCA_osc=sm check_refused "MPI has no windows" \
    'stops.c:102: streamclk: MPI has no one-sided access to process 0' stopped
fi

# shellcheck disable=SC2086 # It is a list of options.
check_refused "without the library, the linker says what to do" 'pkg-config --libs streamclk-mpi' \
  plugin_gcc "$SRCDIR/doc/examples/heat.c" "$RUNTIME" $RUNTIME_LIBS -o unlinked

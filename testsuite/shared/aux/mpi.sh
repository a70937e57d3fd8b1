# shellcheck shell=bash
# For scripts that test shared streams. Without MPI it ends the script, with a note.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

if [[ $HAVE_MPI != yes || -z $MPIEXEC || -n $EMULATOR ]]; then
  skip "needs mpi, which configure did not find"
  exit
fi

# shared_gcc ARGUMENTS...: builds a program that uses shared streams.
shared_gcc() {
  # shellcheck disable=SC2086 # These are lists of options.
  plugin_gcc -I"$SRCDIR" $MPI_CFLAGS "$@" "$BUILDDIR/libstreamclk-mpi.a" "$RUNTIME" $MPI_LIBS \
    $RUNTIME_LIBS
}

# launch COUNT PROGRAM ARGUMENTS...
launch() {
  "$TESTLIB/launch.sh" "$@"
}

#!/bin/bash
# After an install, pkg-config's flags build the heat solver, which runs with or without a launcher.
# shellcheck source=testsuite/shared/aux/mpi.sh
. "$SRCDIR/testsuite/shared/aux/mpi.sh"

prefix=$PWD/prefix
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
check "install" make -s -C "$BUILDDIR" install prefix="$prefix" libdir="$prefix/lib"

# shellcheck disable=SC2046 # They are lists of options.
check_silent "build" plain_gcc -O2 -g -flto $(pkg-config --cflags streamclk-mpi) \
  "$SRCDIR/doc/examples/heat.c" -o heat $(pkg-config --libs streamclk-mpi)
alone=$(launch 0 ./heat 40)
check_output "it runs alone" '^after [0-9]+ steps' echo "$alone"
check_output "two processes print the same" "^$alone\$" launch 2 ./heat 40

needs_no_mpi() {
  ! readelf -d "$@" | grep 'NEEDED.*mpi'
}
check "the rest needs no MPI" needs_no_mpi "$prefix/lib/libstreamclk.so" "$prefix"/lib/streamclk/*/core.so

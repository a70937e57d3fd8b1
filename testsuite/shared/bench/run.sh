#!/bin/bash
# Measures the speed and the memory of shared memstreams. `make bench` runs it in the build folder.
set -eu
# shellcheck source=testsuite/shared/aux/mpi.sh
. "$SRCDIR/testsuite/shared/aux/mpi.sh"

folder=$BUILDDIR/results/bench-programs
mkdir -p "$folder"
for name in stencil-3d boltzmann; do
  shared_gcc -O3 -march=native -fno-checking "$SRCDIR/testsuite/shared/bench/$name.c" \
    -o "$folder/$name"
  for processes in 1 2; do
    printf '%-10s on %d: ' "$name" "$processes"
    OMPI_MCA_hwloc_base_binding_policy=core:overload-allowed launch "$processes" "$folder/$name"
  done
done
for scale in 1 10; do
  for processes in 1 2 4; do
    printf 'stencil-3d at %2d times the size, on %d: ' "$scale" "$processes"
    launch "$processes" "$folder/stencil-3d" memory "$scale"
  done
done

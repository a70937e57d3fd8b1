#!/bin/sh
# Usage: distcheck.sh TARBALL
# Checks that TARBALL builds in its own folder, passes its tests and cleans up after itself, and
# that what it installs works once the sources are gone.
set -eu
tarball=$1
name=$(basename "$tarball" .tar.gz)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

tar -xzf "$tarball"
find "$name" -type f | sort >unpacked
(
  cd "$name"
  ./configure --quiet --prefix="$work/prefix"
  $MAKE -s
  $MAKE -s check
  $MAKE -s install >/dev/null
  $MAKE -s distclean
)
find "$name" ! -type d | sort | diff unpacked -
rm -r "$name"

export PKG_CONFIG_PATH="$work/prefix/lib/pkgconfig"

# build_example FILE PACKAGE
build_example() {
  # shellcheck disable=SC2046 # pkg-config prints several words.
  $CC -O2 $(pkg-config --cflags "$2") "$1" $(pkg-config --libs "$2") -o example
}

# Those that need MPI are only linked: the tests have run them, with the launcher's settings.
for example in prefix/share/doc/streamclk/examples/*.c; do
  if ! grep -qE '<streamclk/(shared|upc)\.h>' "$example"; then
    build_example "$example" streamclk
    env -i ./example >output 2>&1 || { cat output && exit 1; }
  elif [ -f "$PKG_CONFIG_PATH/streamclk-mpi.pc" ]; then
    build_example "$example" streamclk-mpi
  fi
done
echo "$name.tar.gz is ready"

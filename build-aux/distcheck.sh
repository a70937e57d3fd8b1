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
for example in prefix/share/doc/streamclk/examples/*.c; do
  # shellcheck disable=SC2046 # pkg-config prints several words.
  $CC -O2 $(pkg-config --cflags streamclk) "$example" $(pkg-config --libs streamclk) -o example
  env -i ./example >output 2>&1 || { cat output && exit 1; }
done
echo "$name.tar.gz is ready"

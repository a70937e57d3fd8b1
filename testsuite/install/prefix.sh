#!/bin/bash
# After an install to any prefix, pkg-config's flags build programs that need neither the checkout
# nor anything in the environment. Uninstalling leaves no file behind.
. "$TESTLIB/check.sh"

prefix=$PWD/prefix
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
in_build() {
  make -s -C "$BUILDDIR" "$@" prefix="$prefix" libdir="$prefix/lib"
}

check_output "install says how to build" "pkg-config --cflags streamclk" in_build install
for path in lib/streamclk.so lib/libstreamclk.{a,so} include/streamclk.h; do
  check "installs $path" test -f "$prefix/$path"
done
check_silent "no link leads out of the prefix" find "$prefix" -lname '/*' -o -xtype l

read -ra cflags < <(pkg-config --cflags streamclk)
read -ra libs < <(pkg-config --libs streamclk)
read -ra static_libs < <(pkg-config --static --libs streamclk)

for source in "$SRCDIR"/{testsuite/flags/aux/marked,doc/examples/{peak,stutter}}.c; do
  name=$(basename "$source" .c)
  cp "$source" .
  check_silent "$name builds" plain_gcc -O2 -MD "${cflags[@]}" "$name.c" "${libs[@]}" -o "$name"
  check "$name runs with an empty environment" run_program_bare "./$name"
done
check_silent "a static program links" plain_gcc -static "${cflags[@]}" "$name.c" "${static_libs[@]}"

# Prints each file that the builds read or that a program would load, if it is in the checkout.
files_in_checkout() {
  { cat ./*.d && readelf -d "$name" "$prefix"/lib/*.so "$prefix"/lib/streamclk/*/core.so; } |
    sed "s|$prefix||g" | grep -F -e "$SRCDIR" -e "$BUILDDIR" || true
}
check_silent "nothing is taken from the checkout" files_in_checkout

echo '#include <streamclk.h>' >header.c
check_output "the plugin alone finds the header" "$prefix/lib/streamclk/include/streamclk.h" \
  plain_gcc -fplugin="$prefix/lib/streamclk.so" -M header.c

other=$prefix/lib/streamclk/gcc-99.1.0
mkdir "$other" && touch "$other/core.so"
check_output "uninstall notices another GCC's build" "another GCC" in_build uninstall
check "and keeps what that needs" test -f "$prefix/lib/streamclk.so" -a -f "$other/core.so"
check_refused "a GCC with no build is told so" \
  "no build for this compiler, gcc-$(plain_gcc -dumpfullversion).*built for gcc-99.1.0.*configure CC=" \
  plain_gcc "${cflags[@]}" -c header.c

rm -r "$other"
check_silent "uninstall" in_build uninstall
check_silent "leaves no file and none of our folders" find "$prefix" ! -type d -o -name '*streamclk*'

#!/bin/bash
# A system-wide install, staged with DESTDIR, has the links that let GCC find the plugin by name.
. "$TESTLIB/check.sh"

stage="$PWD/a stage"
in_build() {
  make -s -C "$BUILDDIR" "$@" prefix=/usr/local libdir=/usr/local/lib DESTDIR="$stage"
}

check_silent "install" in_build install
check_output "GCC's plugin folder links to the loader" '^/usr/local/lib/streamclk.so$' \
  readlink "$stage$(plain_gcc -print-file-name=plugin)/streamclk.so"
check_output "so does a folder that dlopen searches" 'streamclk.so' \
  find "$stage" -path "$stage/usr/local" -prune -o -path '*/gcc' -prune -o -lname '*/streamclk.so' -print
check_output "streamclk.pc names the real prefix, and needs no run path" \
  '^-fplugin=/usr/local/lib/streamclk.so .*-L/usr/local/lib -lstreamclk' \
  env PKG_CONFIG_PATH="$stage/usr/local/lib/pkgconfig" pkg-config --cflags --libs streamclk

# Both ways of naming the plugin reach the loader through a link, from which it must find the rest.
echo 'int version = __STREAMCLK__;' >loaded.c
mkdir links && ln -s "$stage/usr/local/lib/streamclk.so" links/
check_silent "-fplugin=streamclk" plain_gcc -iplugindir=links -fplugin=streamclk -c loaded.c
LD_LIBRARY_PATH=$PWD/links check_silent "-fplugin=streamclk.so" \
  plain_gcc -fplugin=streamclk.so -fplugin-arg-streamclk-report -c loaded.c

check_silent "uninstall" in_build uninstall
check_silent "leaves no file" find "$stage" ! -type d

system_folder=$(sed -n 's/^SYSTEM_LIBDIR := //p' "$BUILDDIR/Makefile")
echo "a package's loader" >"$stage$system_folder/streamclk.so"
check_refused "an install over a package" 'another system-wide install' in_build install
check_output "changes nothing" '^1$' sh -c "find '$stage' ! -type d | wc -l"

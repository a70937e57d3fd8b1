#!/bin/bash
# `make dist` packs all that is in the repository, and `make deb` depends on the exact GCC.
. "$TESTLIB/check.sh"

in_build() {
  make -s -C "$BUILDDIR" "$@" OUTPUT="$PWD"
}

# Prints the files that git tracks and the tarball lacks.
missing_from_tarball() {
  tar -tzf streamclk-*.tar.gz | cut -d/ -f2- | sort >packed
  git -C "$SRCDIR" ls-files | grep -v '^\.git' | sort | comm -23 - packed
}

check "make dist" in_build dist
if [ -e "$SRCDIR/.git" ] && git -C "$SRCDIR" ls-files >/dev/null 2>&1; then
  check_silent "the tarball is complete" missing_from_tarball
fi

if [[ -z $EMULATOR ]] && command -v dpkg-shlibdeps >/dev/null &&
  dpkg -S "$(plain_gcc -print-libgcc-file-name)" >/dev/null 2>&1; then
  check "make deb" in_build deb
  check_output "the package depends on this GCC and on its libraries" \
    "gcc-[0-9]+ \(= $(plain_gcc -dumpfullversion).*libc6" dpkg-deb --field streamclk_*.deb Depends
  check_output "the package lets GCC find the plugin by name" \
    "$(plain_gcc -print-file-name=plugin)/streamclk.so -> " dpkg-deb --contents streamclk_*.deb
  check_output "and has streamclk-run" 'usr/bin/streamclk-run.*man1/streamclk-run.1' \
    dpkg-deb --contents streamclk_*.deb
  check "make deb-addon" in_build deb-addon
  check_output "the add-on depends on the package and on this GCC" \
    '^streamclk \(= [0-9.]+\), gcc-[0-9]+ \(= ' dpkg-deb --field streamclk-gcc-*.deb Depends
  check_output "and holds only the plugin and GCC's link to the loader" '^2$' \
    sh -c 'dpkg-deb --contents streamclk-gcc-*.deb | grep -vc ^d'
else
  skip "make deb"
fi

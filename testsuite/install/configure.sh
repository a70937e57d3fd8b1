#!/bin/bash
# configure refuses what it cannot build for, and names the package to install.
. "$TESTLIB/check.sh"

configure() {
  "$SRCDIR/configure" --quiet "$@"
}

# A GCC without plugin headers, and headers that stand for missing ones.
cat >bare-gcc <<END
#!/bin/sh
if [ "\$1" = -print-file-name=plugin ]; then echo plugin; else exec gcc "\$@"; fi
END
chmod +x bare-gcc
mkdir -p absent/isl
echo '#error absent' | tee absent/ffi.h >absent/isl/schedule.h

check_refused "all that is missing is named at once" \
  "gcc-[0-9]+-plugin-dev.*libisl-dev.*libffi-dev" configure CC="$PWD/bare-gcc" CPPFLAGS=-Iabsent
check_refused "a missing C++ compiler" "install g\+\+" configure CXX=no-such-compiler
check_refused "a compiler that is not GCC" "is not GCC 11 or later.*CC=gcc" \
  configure CC="gcc -D__clang__"

#!/bin/bash
# From an install, with nothing else set: the manual's shell session, and its C and Python examples.
# shellcheck source=testsuite/byname/aux/common.sh
. "$SRCDIR/testsuite/byname/aux/common.sh"

prefix=$PWD/prefix
make -s -C "$BUILDDIR" install prefix="$prefix" libdir="$prefix/lib" bindir="$prefix/bin" \
  mandir="$prefix/man" docdir="$prefix/doc" >/dev/null
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
read -ra cflags < <(pkg-config --cflags streamclk)
read -ra libs < <(pkg-config --libs streamclk)
examples=$prefix/doc/examples/library

check_silent "the library builds" plain_gcc -O2 -Wall -Wextra -fPIC -shared "${cflags[@]}" \
  "$examples/filters.c" "${libs[@]}" -o libfilters.so
check "both man pages are installed" ls "$prefix"/man/man{1/streamclk-run.1,7/streamclk.7}

streamclk-run() {
  run_program_bare "$prefix/bin/streamclk-run" "$@"
}
replay() {
  sed -n 's/^\$ //p' session.txt | while read -r line; do
    echo "\$ $line"
    eval "$line" 2>&1 </dev/null
  done
}
# shellcheck disable=SC2016 # These are Markdown's backquotes.
sed -n '/^```console/,/^```$/{/^```/!p}' "$prefix/doc/by-name.md" >session.txt
check_output "the manual has a session" '^[1-9]' grep -c '^\$' session.txt
check "which goes as shown" diff session.txt <(replay)

plain_gcc -Wall -Wextra -I"$prefix/include" "$examples/from_c.c" "${libs[@]}" -ldl -o from_c
check_output "the C example" '^3 6 9 12$' run_program_bare ./from_c
check_silent "the header serves C++" g++ -Wall -Wextra -fsyntax-only -xc++ \
  -I"$prefix/include" "$prefix/include/streamclk/byname.h"

if [ -z "$EMULATOR" ] && python=$(numpy_python); then
  check "the Python example" diff - <("$python" "$examples/from_python.py" ./libfilters.so) <<'END'
[[2.0, 35.0], [11.0, 44.0], [20.0, 53.0]]
15.0 5.0
[[1.0, 3.0]]
argument 1 ('x') of 'blur' holds float64, where float32 is needed
'peak' of 'summary' needs a writable array
END
else
  skip "the Python example (python3-numpy)"
fi

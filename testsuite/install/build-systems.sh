#!/bin/bash
# The example project builds with each build system that is installed here, and then runs.
. "$TESTLIB/check.sh"

prefix=$PWD/prefix
make -s -C "$BUILDDIR" install prefix="$prefix" libdir="$prefix/lib" >/dev/null
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig CC=$GCC

# Each of these builds ./scale in a copy of the project.
with_make() {
  make -f plain.mk
}
with_cmake() {
  cmake -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_BUILD_TYPE=Release . && cmake --build .
}
with_meson() {
  meson setup out && meson compile -C out && cp out/scale .
}
with_automake() {
  autoreconf --install && ./configure && make
}

build_and_run() (
  cp -r "$SRCDIR/doc/examples/project" "$1" && cd "$1" && "with_$1" && run_program_bare ./scale
)

for tool in make cmake meson automake; do
  if command -v "$tool" >/dev/null && [[ -z $EMULATOR || $tool == make ]]; then
    check_output "$tool" '10 20 30$' build_and_run "$tool"
  else
    skip "$tool"
  fi
done

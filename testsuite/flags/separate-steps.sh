#!/bin/bash
# Preprocessing as a step of its own, precompiled headers and ccache change nothing, and the same
# input gives the same object file.
# shellcheck source=aux/common.sh
. "$SRCDIR/testsuite/flags/aux/common.sh"

same_object_twice() {
  local name
  for name in first second; do
    plugin_gcc -O2 -g -fplugin-arg-streamclk-force -c program.c -o "$name.o" || return
  done
  cmp first.o second.o
}

# Collecting garbage at every chance shows any tree that the plugin holds without telling GCC.
eager_collection=(--param ggc-min-expand=0 --param ggc-min-heapsize=0)

for file in marked.c streams.c; do
  expect_from "$file"
  plugin_gcc -O2 -E program.c -o preprocessed.i
  rebuilt_with preprocessed.i
  plugin_gcc -O2 -E -fdirectives-only program.c -o directives.i
  rebuilt_with -fdirectives-only directives.i
  rebuilt_with -save-temps -MD program.c
  rebuilt_with "${eager_collection[@]}" program.c
  check_silent "$file: the same object twice" same_object_twice

  grep '^#include' program.c >all.h
  plugin_gcc -O2 all.h -o all.h.gch
  rebuilt_with -Winvalid-pch -include all.h program.c

  if command -v ccache >/dev/null; then
    export CCACHE_DIR=$PWD/cache
    for time in first second; do
      GCC="ccache $GCC" plugin_gcc -O2 -c program.c -o "cached-$time.o"
      works_with "cached-$time.o"
    done
  else
    skip "ccache"
  fi
done

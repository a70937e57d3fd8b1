#!/bin/bash
# Marked loops, kernels and nodes give the right results under the options that builds commonly use.
# shellcheck source=aux/common.sh
. "$SRCDIR/testsuite/flags/aux/common.sh"

newest_standard() {
  local standard
  for standard in gnu2y gnu23 gnu2x; do
    plain_gcc -std=$standard -E -xc /dev/null >/dev/null 2>&1 && echo $standard && return
  done
}

# Options that have nothing to do with each other share a build.
for file in marked.c streams.c; do
  expect_from "$file"
  rebuilt_with -O1 -fPIC -std=c99 program.c
  rebuilt_with -O3 -fstack-protector-all "-std=$(newest_standard)" program.c
  rebuilt_with -g3 -fcompare-debug program.c
  rebuilt_with -ffast-math -fexceptions program.c
  rebuilt_with -fwrapv -fno-strict-aliasing -std=c11 -pedantic -Wall -Wextra -Wshadow -Wconversion \
    program.c

  # These may rightly leave a region as written.
  for option in -Og -Os -ftrapv -frounding-math -fno-inline -finstrument-functions; do
    works_with "$option" -fplugin-arg-streamclk-quiet program.c
  done

  # These need a library or a linker plugin that may be missing.
  for option in -flto -static -fopenmp; do
    can_use "$option" && rebuilt_with "$option" program.c
  done
  for option in --coverage -fsanitize=address -fsanitize=undefined; do
    can_use "$option" && works_with "$option" -fplugin-arg-streamclk-quiet program.c
  done
done

expect_from marked.c
rebuilt_with -std=gnu89 program.c
rebuilt_with -std=c89 -pedantic -ffreestanding program.c
if can_use -x c++; then
  rebuilt_with -x c++ program.c
fi

#!/bin/bash
# Marked loops, kernels and nodes give the right results under the options that builds commonly use.
# shellcheck source=aux/common.sh
. "$SRCDIR/testsuite/flags/aux/common.sh"

for file in marked.c streams.c; do
  expect_from "$file"
  for option in -O1 -O3 -g3 -fPIC -fcompare-debug -ffast-math -fwrapv -fno-strict-aliasing \
    -fexceptions -fstack-protector-all -std=c99 -std=gnu2x; do
    rebuilt_with "$option" program.c
  done
  rebuilt_with -std=c11 -pedantic -Wall -Wextra -Wshadow -Wconversion program.c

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
rebuilt_with -std=c89 -pedantic program.c
rebuilt_with -ffreestanding program.c
if can_use -x c++; then
  rebuilt_with -x c++ program.c
fi

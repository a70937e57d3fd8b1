#!/bin/bash
# C++ is told to keep streams in a C file, and can call that file's functions.
# shellcheck source=aux/common.sh
. "$SRCDIR/testsuite/flags/aux/common.sh"

can_use -x c++ || exit 0

echo '#include <streamclk.h>' >streams.cc
check_refused "the stream language is an error" 'is for C: put streams in a C file' \
  plugin_gcc -fsyntax-only streams.cc

expect_from streams.c
plugin_gcc -O1 -fplugin-arg-streamclk-isa=none -Dmain=print_streams -c program.c
echo 'extern "C" int print_streams(); int main() { return print_streams(); }' >caller.cc
works_with caller.cc program.o

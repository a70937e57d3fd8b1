#!/bin/bash
# A prototype that disagrees with its definition fails to build, whatever it differs in.
. "$TESTLIB/check.sh"

cat >both.c <<'C'
#include <streamclk.h>
struct point { MEMBERS; };
struct codec;
sclk_kernel void k(const TABLE *t, struct codec *c, sclk_stream struct point p, sclk_out ITEM r);
sclk_node void n(sclk_stream struct point p, sclk_out int r);
#ifdef DEFINITIONS
struct codec { int unseen; };
sclk_kernel void k(const TABLE *t, struct codec *c, sclk_stream struct point p, sclk_out ITEM r) {
  r = t[0] + p.x;
}
sclk_node void n(sclk_stream struct point p, sclk_out int r) { r = p.y; }
#else
int main(void) {
  struct point p[1] = {{1, 2}};
  TABLE t[1] = {3};
  ITEM r[1];
  int y[1];
  k(t, 0, p, r);
  n(p, y);
  return r[0] != 4 || y[0] != 2;
}
#endif
C

# compile OUTPUT MEMBERS TABLE ITEM OPTIONS...
compile() {
  plugin_gcc -c both.c -o "$1" -DMEMBERS="$2" -DTABLE="$3" -DITEM="$4" "${@:5}"
}

link_and_run() {
  plain_gcc "$@" "$RUNTIME" -lm -o program && run_program ./program
}

compile library.o 'int x, y' int int -DDEFINITIONS -fPIC
compile same.o 'int x; int y' int int -O2
compile item.o 'int x, y' int float
compile members.o 'float x, y' int int
compile order.o 'int y, x' int int
compile pointer.o 'int x, y' float int

check "prototypes that agree link, statically and with the runtime alone" \
  link_and_run -static same.o library.o
check_refused "another item type" 'undefined reference to .k\.sclk1_kernel' \
  link_and_run item.o library.o
check_refused "a struct of the same size with other members" \
  'k\.prototype_disagrees_with_definition.*n\.prototype_disagrees' link_and_run members.o library.o
check_refused "or with its members in another order" 'prototype_disagrees' \
  link_and_run order.o library.o
check_refused "a pointer to another type" 'k\.prototype_disagrees' link_and_run pointer.o library.o

compile library-lto.o 'int x, y' int int -DDEFINITIONS -flto
compile same-lto.o 'int x, y' int int -flto
compile members-lto.o 'float x, y' int int -flto
check_silent "under -flto, prototypes that agree link" link_and_run -flto same-lto.o library-lto.o
check_refused "and others do not" 'prototype_disagrees' \
  link_and_run -flto members-lto.o library-lto.o

shared=(-L"$BUILDDIR" -lstreamclk "-Wl,-rpath,$BUILDDIR")
plain_gcc -shared library.o "${shared[@]}" -o library.so
check "with a shared library, prototypes that agree run" link_and_run same.o ./library.so
check_refused "and others stop the program as it is loaded" \
  "both.c:4: streamclk: this prototype of 'k' has other types than its definition, at both.c:8" \
  link_and_run pointer.o ./library.so

echo '{ global: *.sclk1_kernel.*; *.sclk_node.*; local: *; };' >older.map
plain_gcc -shared library.o "${shared[@]}" -Wl,--version-script=older.map -o older.so
check "a library without descriptions still serves its prototypes" link_and_run same.o ./older.so

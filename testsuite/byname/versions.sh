#!/bin/bash
# Libraries of other releases: older ones are still called by name, and later ones are named as such.
# shellcheck source=testsuite/byname/aux/common.sh
. "$SRCDIR/testsuite/byname/aux/common.sh"

plain_gcc -fPIC -shared "$aux/version-1.c" -Wl,--hash-style=sysv -o stored.so
check_output "a kernel that has only its first description is listed" \
  '^kernel scale .*older release.*a  value    int16.*b  pointer  any.*x  stream   int32\[2\]' \
  run stored.so

echo '{ global: *.sclk1_kernel.*; *.sclk_node.*; local: *; };' >older.map
build_library "$aux/library.c" older.so -O0 -Wl,--version-script=older.map
run older.so bump n=99 n=hundred.raw
check_output "and runs" '^210 430$' numbers f8 run stored.so scale a=10 b=hundred.raw x=1,2,3,4 r=-
check_refused "with its types checked" "'1.5'.*int16" run stored.so scale a=1.5 b=hundred.raw x=1,2 r=-
check_output "its reductions have their identities" '^top = -3$' run older.so highest x=-5,-3

check_output "an older node has roles and sizes, and is listed once" \
  $'^node add [^\n]*\n  arg1  stream  bytes4\n  arg2  stream  bytes4\n  arg3  out     bytes4\nkernel' \
  run older.so
check_output "and runs" '^200$' numbers d4 run older.so add arg1=hundred.raw arg2=hundred.raw arg3=-

check_refused "a later description" "'future' needs a newer libstreamclk" run stored.so future

cat >host.c <<'C'
#include <dlfcn.h>
#include <streamclk/byname.h>
int main(void) {
  void *library = dlopen("./older.so", RTLD_NOW);
  const sclk_info *add = sclk_lookup(library, "add");
  int x[] = {1, 2}, r[2];
  sclk_argument call[] = {{x, "int32", 1, {2}}, {x, "{a:int16,pad2}", 1, {2}}, {r, "bytes4", 1, {2}}};
  if (add != sclk_lookup(library, "add") || sclk_invoke(add, call) != 0 || r[1] != 4)
    return 1;
  call[0].type = "float64";
  return sclk_invoke(add, call) != -SCLK_ERROR_TYPE;
}
C
plain_gcc -I"$SRCDIR/runtime/include" host.c -L"$BUILDDIR" -Wl,-rpath,"$BUILDDIR" -lstreamclk -ldl -o host
check "a program built without the plugin calls it on whole streams" run_program ./host

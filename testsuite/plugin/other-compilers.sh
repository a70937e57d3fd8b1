#!/bin/bash
# The plugin loads harmlessly in GCC's other compilers, which lack the C front end.
. "$TESTLIB/check.sh"

has_compiler() {
  [ -f "$(plain_gcc -print-prog-name="$1")" ]
}

echo 'int main(void) { return 0; }' >empty.c
check_silent "lto1" plugin_gcc -O2 -flto empty.c -o empty

cat >vector.cc <<'END'
#include <cstdlib>
#include <vector>
int last(const std::vector<int> &values) { return std::abs(values.back()); }
END
if has_compiler cc1plus; then
  check_silent "cc1plus" plugin_gcc -O2 -Wall -c vector.cc
else
  skip "cc1plus"
fi

cat >twice.f90 <<'END'
subroutine twice(n, x)
  real x(n)
  x = 2 * x
end subroutine
END
if has_compiler f951; then
  check_silent "f951" plugin_gcc -O2 -fplugin-arg-streamclk-auto -c twice.f90
else
  skip "f951"
fi

echo '.text' >empty.S
check_silent "preprocessed assembly" plugin_gcc -c empty.S

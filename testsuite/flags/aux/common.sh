# shellcheck shell=bash
# What the tests of options share. Call `expect_from` before the checks.
. "$TESTLIB/check.sh"

# expect_from FILE: copies FILE of this folder to program.c, and records what it prints at -O0.
expect_from() {
  cp "$SRCDIR/testsuite/flags/aux/$1" program.c
  subject=$1
  build -O0 program.c && run_program ./program >expected
}

# build OPTIONS...: builds ./program. One copy of the code is enough here, and quicker to compile.
build() {
  rm -f program ./*.gcda
  plugin_gcc -O2 -fplugin-arg-streamclk-force -fplugin-arg-streamclk-isa=none "$@" \
    -x none "$RUNTIME" -lm -o program
}

# builds_right OPTIONS...: builds and runs it, and prints any warning or difference in its output.
builds_right() {
  build "$@" && run_program ./program >actual && test -s actual && cmp expected actual
}

# works_with OPTIONS...: under OPTIONS, which name the source, it builds without a word and prints what it should.
works_with() {
  check_silent "$subject: $*" builds_right "$@"
}

# rebuilt_with OPTIONS...: the same, and the optimiser did its work.
rebuilt_with() {
  check_silent "$subject: $*" rebuilds_right "$@"
}

rebuilds_right() {
  rm -f remarks
  builds_right "$@" -fopt-info-loop-optimized=remarks || return
  grep -q 'optimized: streamclk:' remarks || echo "nothing was rebuilt"
}

# can_use OPTIONS...: whether this GCC and this machine can build and run anything with OPTIONS.
can_use() {
  echo 'int main(void) { return 0; }' >probe.c
  if plain_gcc "$@" probe.c -o probe 2>/dev/null && run_program ./probe 2>/dev/null; then
    return 0
  fi
  skip "$*"
  return 1
}

#!/bin/bash
# Many stages, long periods, endless streams, and networks past the limits.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

build_and_run() {
  plugin_gcc -O1 "$1" "$RUNTIME" -lm -o program && run_program ./program
}

cat >stages.c <<'C'
#include <streamclk.h>
static sclk_node void stage(sclk_stream int x, sclk_out int y) { y = sclk_buffer(sclk_fby(0, x) + 1); }
static sclk_node void chain(sclk_stream int x, sclk_out int y) {
  int t[1001];
  t[0] = x;
  for (int i = 0; i < 1000; i++)
    stage(t[i], t[i + 1]);
  y = t[1000];
}
int main(void) {
  static int x[3000] = {5}, y[4000];
  chain(x, y);
  return !(y[0] == 1 && y[999] == 1000 && y[1000] == 1005 && y[3999] == 1000);
}
C
check "a thousand stages run" build_and_run stages.c

# size_with WORD: the bytes of an object whose node samples by that word.
size_with() {
  printf '#include <streamclk.h>\nsclk_node void f(sclk_stream int x, sclk_out int y) { y = sclk_when(x, "%s"); }\n' "$1" >word.c
  plugin_gcc -O2 -c word.c && wc -c <word.o
}
check "the object does not grow with a period" \
  test "$(size_with '([[110]^40 0^70]^5 1^99)')" -ge "$(($(size_with '([[110]^400 0^7000]^500 1^99999)') - 64))"

cat >endless.c <<'C'
#include <streamclk.h>
static sclk_node void sparse(sclk_stream char x, sclk_out char y) {
  y = sclk_when(sclk_fby(7, x), "(11 0^{(1 << 30) - 2})");
}
int main(void) {
  static char zeros[1 << 16], kept[32];
  static sclk_state(sparse) s;
  sclk_reset(sparse, &s);
  sclk_port(char) y = {kept, 32};
  for (long long done = 0; done < 1LL << 33; done += sizeof zeros) {
    sclk_port(char) x = {zeros, sizeof zeros};
    if (sclk_run(sparse, &s, &x, &y) != SCLK_NEED_INPUT)
      return 1;
  }
  return !(y.count == 32 - 17 && kept[0] == 7);
}
C
check "2^33 tokens pass through one state" build_and_run endless.c

{
  echo '#include <streamclk.h>'
  echo 'static sclk_node void n0(sclk_stream int x, sclk_out int y) { y = x + 1; }'
  for level in 1 2 3 4; do
    echo "static sclk_node void n$level(sclk_stream int x, sclk_out int y) { int t[21]; t[0] = x;"
    echo "  for (int i = 0; i < 20; i++) n$((level - 1))(t[i], t[i + 1]); y = t[20]; }"
  done
} >nested.c
check_refused "a network that nests past the limit is too large" 'this network is too large' \
  plugin_gcc -fsyntax-only nested.c

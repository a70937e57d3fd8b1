#!/bin/bash
# The unit test of the word parser, with its random texts, under the address and undefined-behaviour
# sanitizers.
# shellcheck source=testsuite/lib/check.sh
. "$TESTLIB/check.sh"

sanitized_gcc() {
  plain_gcc -fsanitize=address,undefined -fno-sanitize-recover -I"$SRCDIR" "$@"
}

echo 'int main(void) { return 0; }' >empty.c
if [ -z "${EMULATOR:-}" ] && sanitized_gcc empty.c -o empty && ./empty; then
  sanitized_gcc "$SRCDIR"/testsuite/unit/clock-parser.c "$SRCDIR"/passes/clocks/{parse,word,algebra}.c \
    "$SRCDIR"/passes/support/{arena,text}.c -o parser
  check "no text makes the parser misbehave" ./parser
else
  skip "the sanitizers do not run here"
fi

#!/bin/bash
# However a marked source is spelt and encoded, it behaves as a clean one does.
# shellcheck source=aux/common.sh
. "$SRCDIR/testsuite/flags/aux/common.sh"

expect_from marked.c

# spelt NAME SED_SCRIPT: both regions are still rebuilt after that edit.
spelt() {
  sed "$2" program.c >"$1.c"
  rebuilt_with "$1.c"
  check_output "$1: both regions" '^2$' grep -c 'optimized: streamclk:' remarks
}

spelt crlf 's/$/\r/'
spelt byte-order-mark '1s/^/\xef\xbb\xbf/'
spelt tabs 's/  /\t/g; s/pragma streamclk kernel/\tpragma\tstreamclk\tkernel\t/'
spelt continued-lines 's/pragma streamclk kernel/pragma \\\n streamclk \\\n kernel/'
spelt comments 's|streamclk kernel|streamclk /* hot */ kernel // twice|'
spelt pragma-operator '1s/^/#define FAST _Pragma("streamclk kernel")\n/; s/^#pragma .*/FAST/'
spelt non-ascii-names 's/\bproduct\b/größe/g; s/\bfrom\b/π/g'

#!/bin/sh
# Usage: front-end-symbols.sh GCC...
# Lists the symbols that GCC's C compiler offers to plugins and some other compiler of its lacks.
set -eu
export LC_ALL=C

exported_symbols() {
  nm -D --defined-only "$1" | awk '{ print $NF }' | sort -u
}

cc1=$("$@" -print-prog-name=cc1)
{
  exported_symbols "$cc1" | sed 's/^/cc1 /'
  for name in cc1plus f951 lto1; do
    other=$("$@" -print-prog-name="$name")
    if [ -f "$other" ]; then
      echo another
      exported_symbols "$other" | sed 's/^/other /'
    fi
  done
} | awk '
  $1 == "another" { others++ }
  $1 == "cc1" { found[$2] = 0 }
  $1 == "other" && $2 in found { found[$2]++ }
  END { for (symbol in found) if (found[symbol] < others) print symbol }
' | sort

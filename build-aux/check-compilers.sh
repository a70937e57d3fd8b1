#!/bin/sh
# Usage: check-compilers.sh 'GCC...' CONFIGURE_OPTION...
# Builds and tests for each GCC in a folder under compilers/, and ends with a line for each.
set -u
srcdir=$(cd "$(dirname "$0")/.." && pwd)

installed_compilers() {
  for prefix in '' aarch64-linux-gnu-; do
    for major in 11 12 13 14 15 16; do
      plugins=$("${prefix}gcc-$major" -print-file-name=plugin 2>/dev/null)
      [ ! -f "$plugins/include/gcc-plugin.h" ] || echo "${prefix}gcc-$major"
    done
  done
}

# build GCC FOLDER CONFIGURE_OPTION...
build() (
  gcc=$1
  mkdir -p "$2" && cd "$2" && shift 2 || exit
  target=$("$gcc" -dumpmachine)
  [ "${target%%-*}" = "$(uname -m)" ] || set -- --host="$target" "$@"
  [ -f Makefile ] || "$srcdir/configure" --quiet CC="$gcc" "$@" || exit
  $MAKE -s
)

compilers=${1:-$(installed_compilers)}
shift
[ -n "$compilers" ] || { echo "no gcc-N has plugin headers; set COMPILERS" >&2 && exit 1; }

status=0
verdicts=
for gcc in $compilers; do
  echo "== $gcc"
  if ! command -v "$gcc" >/dev/null; then
    verdict="not found" status=1
  elif folder=compilers/$("$gcc" -dumpfullversion)-$("$gcc" -dumpmachine) &&
    build "$gcc" "$folder" "$@"; then
    rm -rf "$folder/results"
    $MAKE -s -C "$folder" check || status=1
    verdict=$("$srcdir/testsuite/lib/summary.sh" "$folder"/results/*/streamclk.sum | tail -n 1)
  else
    verdict="does not build" status=1
  fi
  verdicts="$verdicts
$gcc: $verdict"
done
echo "$verdicts"
exit $status

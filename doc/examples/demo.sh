#!/bin/bash
# Usage: demo.sh BUILD_FOLDER
# Builds an example of each way in, with and without the optimiser. Shows that the two print the
# same, and how much faster the optimised one is. `./quickstart demo` runs this.
set -euo pipefail

examples=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd)
work=$build/demo
mkdir -p "$work"

options=(-O3 -ffp-contract=off)
if "${CC:=gcc}" -march=native -E -x c /dev/null >/dev/null 2>&1; then
  options+=(-march=native)
fi

# build_and_run EXAMPLE ARGUMENT: leaves the compiler's notes, the results and the time in files.
build_and_run() {
  local program=$work/$1-$2
  (cd "$examples" && "$CC" "${options[@]}" -fplugin="$build/streamclk.so" \
    -fplugin-arg-streamclk-"$2" -fdiagnostics-plain-output -fopt-info-loop-optimized \
    "$1.c" -o "$program" "$build/libstreamclk.a" -lm) 2>"$program.notes" ||
    { cat "$program.notes" >&2 && exit 1; }
  "$program" >"$program.results" 2>"$program.time" || { cat "$program.time" >&2 && exit 1; }
}

seconds() {
  awk '$1 == "time:" { print $2 }' "$work/$1.time"
}

# show EXAMPLE TITLE NOTES: NOTES is a pattern for the compiler's lines that are worth showing.
show() {
  printf '\n== %s (doc/examples/%s.c)\n' "$2" "$1"
  build_and_run "$1" disable
  build_and_run "$1" report
  grep -E "$3" "$work/$1-report.notes" || true
  sed 's/^/  /' "$work/$1-report.results"
  if ! diff "$work/$1-disable.results" "$work/$1-report.results"; then
    echo "The results DIFFER with and without the optimiser." >&2
    exit 1
  fi
  LC_ALL=C awk -v plain="$(seconds "$1-disable")" -v fast="$(seconds "$1-report")" 'BEGIN {
    printf "The bits match. %.1f ms without the optimiser, %.1f ms with it: %.1fx\n",
           1000 * plain, 1000 * fast, plain / fast }'
}

echo "Both sides are built by $CC ${options[*]}, and run on one core."
show product "A marked loop: a matrix product" 'optimized: streamclk:'
show peak "Kernels: saxpy fused with a reduction" 'optimized: streamclk:'
show stutter "Nodes: a multirate network and its inferred clocks" 'note: streamclk: (node .* on |buffer size)'

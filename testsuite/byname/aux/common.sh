# shellcheck shell=bash
# What the tests of streamclk-run share.
. "$TESTLIB/check.sh"

export aux=$SRCDIR/testsuite/byname/aux

# build_library SOURCE OUTPUT OPTIONS...: with no run path, which streamclk-run does not need.
build_library() {
  plugin_gcc -fPIC -shared "$1" -o "$2" "${@:3}" -L"$BUILDDIR" -lstreamclk
}

run() {
  run_program "$BUILDDIR/streamclk-run" "$@"
}

# numbers TYPE COMMAND...: prints on one line the raw items that COMMAND writes, in od's TYPE.
numbers() (
  set -o pipefail
  "${@:2}" | od -An -v -t "$1" | xargs
)

# Prints a Python that has NumPy. Debian's package serves only the system's own.
numpy_python() {
  local python
  for python in /usr/bin/python3 python3; do
    "$python" -c 'import numpy' 2>/dev/null && echo "$python" && return
  done
  return 1
}

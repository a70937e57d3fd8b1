#!/bin/bash
# NumPy writes files of every form for streamclk-run, and reads those that it writes.
# shellcheck source=testsuite/byname/aux/common.sh
. "$SRCDIR/testsuite/byname/aux/common.sh"

if [ -n "$EMULATOR" ] || ! python=$(numpy_python); then
  skip "NumPy (python3-numpy)"
  exit
fi

"$python" -B "$aux/npy_files.py"
check_silent "a library with every type builds" build_library echo.c echo.so -O0
"$python" -B "$aux/npy_files.py" "$BUILDDIR/streamclk-run" echo.so
verdict "all files were tried" $? ""

#!/bin/sh
# Usage: summary.sh FILE.sum...
# Lists the failures in DejaGnu's summaries, ends with "N passed, N failed", and fails if any did.
# An error in the harness counts as a failure, and so does a run that did not finish.
exec awk '
  /^PASS:/ { passed++ }
  /^UNSUPPORTED:/ { skipped++ }
  /^(FAIL|UNRESOLVED|XPASS|ERROR):/ { failed++; print }
  /=== streamclk Summary ===/ { finished[FILENAME] = 1 }
  END {
    for (i = 1; i < ARGC; i++)
      if (!(ARGV[i] in finished)) { failed++; print "ERROR: " ARGV[i] " is incomplete" }
    if (skipped) print skipped " not supported on this machine"
    printf "%d passed, %d failed\n", passed, failed
    exit failed > 0 || passed == 0
  }
' "$@"

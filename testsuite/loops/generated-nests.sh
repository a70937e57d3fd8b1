#!/bin/bash
# The quick part of `make campaign-nests`: random nests give the bits of the plain build.
# So few nests say less about the share that is rebuilt, which therefore has some slack.
. "$TESTLIB/check.sh"

check "200 generated nests" python3 -B "$SRCDIR/testsuite/campaigns/campaign.py" nests \
  --gcc="$GCC" --plugin="$PLUGIN" --results=. --count=200 --min-share=85

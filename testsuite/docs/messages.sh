#!/bin/bash
# The manual quotes every error, warning, refusal and fault of the source, and no other.
. "$TESTLIB/check.sh"

compare() {
  python3 -B "$SRCDIR/testsuite/docs/aux/messages.py" "$@"
}

check_silent "doc/messages.md or doc/refusals.md quotes each message" compare missing "$SRCDIR"
check_silent "the source has each message that they quote" compare stale "$SRCDIR"

mkdir -p sample/doc sample/plugin
echo 'diagnose_error(at, diagnostic_text("%s has run dry", c), "fill it up");' >sample/plugin/a.cc
printf '%s\n' '| The error says |' '|---|' '| … has run over |' >sample/doc/a.md
check_output "a missing message would show" 'a.cc: … has run dry$' compare missing sample
check_output "and so would a stale one" 'a.md:3: has run over$' compare stale sample

# undocumented PAGE: prints each argument of the plugin that PAGE does not name.
undocumented() {
  sed -n 's/^    {"\([a-z-]*\)", .*/\1/p' "$SRCDIR/plugin/arguments.cc" | while read -r name; do
    sed 's/\\-/-/g' "$SRCDIR/doc/$1" | grep -qw -- "$name" || echo "$name"
  done
}
for page in arguments.md streamclk.7; do
  check_silent "$page has every argument" undocumented "$page"
done

unlisted_pages() {
  for page in "$SRCDIR"/doc/*.md; do
    page=${page##*/}
    [[ $page == README.md ]] || grep -qF "]($page)" "$SRCDIR/doc/README.md" || echo "$page"
  done
}
check_silent "the contents list every page" unlisted_pages

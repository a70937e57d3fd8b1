#!/bin/bash
# The tutorials' shell sessions print what they show, where "..." stands for any text. A block of C
# that starts with a comment such as /* first.c */ is the file of that name.
. "$TESTLIB/check.sh"

if [ -n "$EMULATOR" ]; then
  skip "sessions"
  exit
fi

# The sessions are written for an install, and this stands in for one.
gcc() {
  local words=("${@/#-fplugin=streamclk.so/-fplugin=$PLUGIN}") compiler
  read -ra compiler <<<"$GCC"
  LC_ALL=C command "${compiler[@]}" "${words[@]/#-lstreamclk/$RUNTIME}" -lm
}

# extract PAGE: writes its named files, and its sessions as session-LINE.txt.
extract() {
  awk '/^```/ { kind = substr($0, 4); start = NR; file = ""; next }
       NR == start + 1 && kind ~ /^c( wrong)?$/ && /^\/\* [a-z-]+\.c \*\/$/ { file = $2 }
       NR == start + 1 && kind == "console" { file = sprintf("session-%03d.txt", start) }
       file { print > file }' "$1"
}

replay() {
  sed -n 's/^\$ //p' "$1" | while read -r line; do
    echo "\$ $line"
    eval "$line" 2>&1 </dev/null || true
  done
}

for page in loops streams graphs nodes; do
  mkdir "$page" && cd "$page" && extract "$SRCDIR/doc/$page.md"
  for session in session-*.txt; do
    pattern=$(sed 's/[][\\.*^$+?(){}|]/\\&/g; s/\\\.\\\.\\\./.*/g' "$session")
    check_output "$page.md: $session" "^$pattern\$" replay "$session"
  done
  cd ..
done

sed -n '/^\.EX/,/^\.EE/{/^\./!p}' "$SRCDIR/doc/streamclk.7" >man-page.c
check_silent "the man page's examples" plugin_gcc -O2 -Wall -Wextra -c man-page.c

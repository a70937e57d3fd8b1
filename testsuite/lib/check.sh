# shellcheck shell=bash
# Checks for tests that are scripts. Source it as "$TESTLIB/check.sh". Each check prints one verdict.

# LeakSanitizer cannot work under an emulator.
[ -z "${EMULATOR:-}" ] || export LSAN_OPTIONS=detect_leaks=0

# verdict WHAT STATUS EVIDENCE: WHAT passed if STATUS is 0.
verdict() {
  if [ "$2" -eq 0 ]; then
    echo "PASS: $1"
  else
    printf '%s\n' "$3" | sed 's/^/ /'
    echo "FAIL: $1"
  fi
}

# check WHAT COMMAND...: COMMAND succeeds.
check() {
  local output
  output=$("${@:2}" 2>&1)
  verdict "$1" $? "$output"
}

# check_output WHAT PATTERN COMMAND...: COMMAND succeeds, and prints a match of the regular
# expression PATTERN.
check_output() {
  local output
  output=$("${@:3}" 2>&1) && [[ $output =~ $2 ]]
  verdict "$1" $? "$output"
}

# check_silent WHAT COMMAND...: COMMAND succeeds, and prints nothing.
check_silent() {
  check_output "$1" '^$' "${@:2}"
}

# check_refused WHAT PATTERN COMMAND...: COMMAND fails, short of crashing the compiler, and prints
# a match of PATTERN.
check_refused() {
  local output
  ! output=$("${@:3}" 2>&1) && [[ $output =~ $2 && $output != *"internal compiler error"* ]]
  verdict "$1" $? "$output"
}

# skip WHAT: records that WHAT cannot be tested on this machine.
skip() {
  echo "UNSUPPORTED: $1"
}

# plain_gcc ARGUMENTS...: runs the GCC under test, whose command may be several words.
plain_gcc() {
  local command
  read -ra command <<<"$GCC"
  "${command[@]}" "$@"
}

# plugin_gcc ARGUMENTS...: runs it with the plugin.
plugin_gcc() {
  plain_gcc -fplugin="$PLUGIN" -fchecking=2 -ffp-contract=off "$@"
}

# run_program PROGRAM ARGUMENTS...: runs a program that the GCC under test built.
run_program() {
  local emulator
  read -ra emulator <<<"${EMULATOR:-}"
  "${emulator[@]}" "$@"
}

# run_program_bare PROGRAM ARGUMENTS...: the same, with an empty environment.
run_program_bare() {
  local emulator
  read -ra emulator <<<"${EMULATOR:-}"
  env -i "${emulator[@]}" "$@"
}

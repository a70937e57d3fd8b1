#!/bin/bash
# Good arguments are accepted, and each kind of bad one is an error that says what to write.
. "$TESTLIB/check.sh"

echo 'int answer(void) { return 42; }' >plain.c
with() {
  plugin_gcc -O2 -c plain.c "${@/#/-fplugin-arg-streamclk-}"
}

check_silent "every flag" with auto auto-heap auto-threads force report trace quiet disable
check_silent "every value" with isa=none limit=0 dot=. header=nodes.h dump=schedule,model
if [[ $(plain_gcc -dumpmachine) == x86_64-* ]]; then
  check_silent "a list of vector units" with isa=avx2,avx512
fi

check_refused "an unknown argument" "unknown argument 'fast'.*force, isa=LIST, report" with fast
check_refused "a flag with a value" "'force' takes no value.*remove '=1'" with force=1
check_refused "an unknown vector unit" "bad value 'mmx' for argument 'isa'.*'none'" with isa=mmx
check_refused "none in a list" "bad value 'none,avx2'" with isa=none,avx2
check_refused "an unknown stage" "bad value 'parse' for argument 'dump'.*schedule" with dump=parse
check_refused "a list that ends in a comma" "bad value 'model,'" with dump=model,
for value in -1 two 3x 99999999999999999999; do
  check_refused "limit=$value" "bad value '$value'.*a whole number" with "limit=$value"
done
for key in isa dump limit dot header; do
  check_refused "$key with no value" "'$key' needs a value.*write $key=" with "$key"
done
check_refused "a percent sign stays text" "unknown argument '%s%n'" with %s%n
check_refused "all bad arguments at once" "unknown argument 'a'.*unknown argument 'b'" with a b
check_output "--help lists the arguments" "dump=STAGE" plugin_gcc -v --help -c plain.c

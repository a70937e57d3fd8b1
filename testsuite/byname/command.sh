#!/bin/bash
# streamclk-run on values and raw files: listing, each role, and what it says of mistakes.
# shellcheck source=testsuite/byname/aux/common.sh
. "$SRCDIR/testsuite/byname/aux/common.sh"

check_silent "a library builds" build_library "$aux/library.c" k.so -O0 -Wall -Wextra

check_output "--version" '^streamclk-run [0-9]+\.[0-9]+' run --version
check_output "--help" '^Usage: streamclk-run LIBRARY' run --help
undocumented_options() {
  for option in $(run --help | grep -oE -- '--[a-z]+' | sort -u); do
    grep -qF -- "${option//-/\\-}" "$SRCDIR/doc/streamclk-run.1" || echo "$option"
  done
}
check_silent "the man page has every option" undocumented_options

check_output "the listing is sorted, and has every kind" \
  '^node add.*kernel saxpy.*graph smooth.*kernel weigh' run k.so
check_output "it shows neighbours" 'x  stream  float32  reads .*\(0,1\).*\(-1,0\)' run -l k.so slope
check_output "rates" 'y  out      float32  rate 1/2, clock \(01\)' run -l k.so halve
check_output "and structs" 'at:float64\[2\],colour:\{red:uint8.*\(struct body\)' run -l k.so shift

# ---- Roles

run k.so saxpy a=0 x=0,0,0,0,0,0 y=1,2,4,8,16,32 r=six.raw
check_output "values, files and standard input" '^3 6 12 24 48 96$' \
  numbers f4 run k.so saxpy a=2 x=six.raw y=- r=- <six.raw
check_output "a reduction is printed" '^sum = 63$' run k.so total x=six.raw
check_output "with the digits that it needs" '^sum = 0.70000005$' run k.so total x=0.3,0.4
check_output "one for each block" '^sum = \[\[7\], \[56\]\]$' \
  run k.so total x=six.raw --shape=2x3 --shape=sum=2x1
check_output "an accumulator starts from its identity" '^top = -3$' run k.so highest x=-5,-3
check_output "or from a value" '^top = 9$' run k.so highest x=-5,-3 top=9
check_output "a margin is zeros" '^0 0 0 15 30 0$' numbers f4 run k.so slope x=six.raw r=- -s 2x3
check_output "an edge by its mode" '^-6 -12 -31 15 30 4$' \
  numbers f4 run k.so slope x=six.raw r=- -s 2x3 --edge=x=periodic
check_output "or by a value" '^1 3 0 15 30 -3$' numbers f4 run k.so slope x=six.raw r=- -s 2x3 -e x=1
check_output "with no input, --shape gives the shape" '^0 1 10 11$' \
  numbers d4 run k.so ramp r=- --shape=2,2
check_output "a graph, whose printed result keeps off a raw standard output" \
  $'^top = 24\n4 7 0 25 49 0$' numbers f4 run k.so smooth w=2,1 x=six.raw r=- -s 2x3
check_output "pushes" '^2 5$' numbers d4 run k.so positive x=-1,2,0,5 kept=-
check_output "array elements and a pointer" '^421 3368$' \
  numbers f4 run k.so weigh 'w=[1, 10, 100]' v=six.raw r=-
run k.so bump n=1,2 n=n.raw && run k.so bump n=n.raw
check_output "sclk_inout goes to a second file, or back to its own" '^3 4$' numbers d4 cat n.raw
check_output "every kind of number" '^1 -128 255 -4 5 -6 7 -8 1.8446744073709552e\+19 1.5 inf 0.25 5$' \
  numbers f8 run k.so scalars b=true i8=-128 u8=0xff i16=-4 u16=+5 i32=-6 u32=07 i64=-8 \
  u64=18446744073709551615 f=15e-1 d=inf l=.25 c=7+2j r=- --shape=1

# ---- Mistakes

saxpy() {
  run k.so saxpy "$@"
}
check_refused "no library" 'name a shared library.*--help' run
check_refused "an unknown option" "unrecognized option '--fast'" run --fast k.so
check_refused "a file that is no library" 'cannot load six.raw as a shared library' run six.raw
head -c 5000 k.so >cut.so
check_refused "a truncated one" 'cut.so: .*(truncated|too short)' run cut.so
echo 'int nothing;' | plain_gcc -shared -xc - -o empty.so
check_refused "one with nothing to offer" 'empty.so: has no kernel' run empty.so
check_refused "an unknown name" "k.so: .*no kernel, graph or node 'sort'" run k.so sort
check_refused "an unknown parameter" "no parameter 'z'.*x  stream  float32" saxpy z=1
check_refused "a missing one" "'r' is missing; add r=FILE" saxpy a=1 x=1 y=1
check_refused "a repeated one" "'a' is given too often" saxpy a=1 a=2
check_refused "a word with no name" "'six.raw' is not of the form" saxpy six.raw
check_refused "a mistyped number" '2f: No such file.*not a number either' saxpy a=2f x=1 y=1 r=-
check_refused "a decimal comma" "'a'.*has shape \[2\], where one value" saxpy a=2,5 x=1 y=1 r=-
check_refused "a real that is too large" "'1e39'.*float32" saxpy a=1e39 x=1 y=1 r=-
check_refused "an integer that is too large" "'2147483648'.*int32" run k.so highest x=2147483648
check_refused "a fraction for an integer" "'1.5'.*int32" run k.so highest x=1.5
check_refused "a struct cut short" "end within a \{id" run k.so shift by=1,2 b=0 r=-
check_refused "shapes that differ" "'x' is \[6\], 'y' is \[2\].*'x' is six.raw" \
  saxpy a=1 x=six.raw y=n.raw r=-
check_refused "a wrong --shape" 'six.raw: has 6 elements, but the shape \[2\]\[2\] has 4' \
  run k.so total x=six.raw -s 2x2
check_refused "a malformed one" "'2x' is not a shape" run k.so total x=six.raw -s 2x
check_refused "a missing one" 'such as --shape' run k.so ramp r=-
check_refused "a wrong rank" "with 2 offsets.*'x' is six.raw.*--shape" run k.so slope x=six.raw r=-
check_refused "an unknown edge" "'wrap' is not an edge" run k.so slope x=six.raw r=- -e x=wrap
check_refused "too few items for a declared bound" 'has 2 items, but is declared with 3' \
  run k.so weigh w=1,2 v=six.raw r=-
check_output "bounds may be parameters" 'table  pointer  int32\[n\]\[m\]' run -l k.so corner
check_output "which enough items satisfy" '^6$' \
  numbers d4 run k.so corner n=2 m=3 table=1,2,3,4,5,6 r=- -s 1
check_refused "and too few do not" 'has 5 items, but is declared with 6' \
  run k.so corner n=2 m=3 table=1,2,3,4,5 r=- -s 1
check_refused "too few for a pointer" "n.raw: is too short: 'pick' went outside its 8 bytes" \
  run k.so pick table=n.raw i=2 r=-
check_refused "a crash" "'pick' \(.*library.c:[0-9]+\) crashed on these inputs" \
  run k.so pick table=n.raw i=2000000000 r=-
head -c 7 six.raw >seven.raw
check_refused "a partial item" 'seven.raw: ends within an element' run k.so total x=seven.raw
check_refused "a folder" '\.: Is a directory' run k.so total x=.
echo 1,2 >list.csv
check_refused "text" 'list.csv: looks like text.*--raw' run k.so total x=list.csv
printf '0.25\n0.5\n0.25\n1\n' >taps
check_refused "text under any name" 'taps: looks like numbers written as text' run k.so total x=taps
check_refused "or in a pipe" 'standard input: looks like numbers' run k.so total x=- < <(seq 100)
check_output "its remedy works" '^sum = 2$' run k.so total x="$(cat taps)"
printf '1 2 3 4 \0\0\0\x7f' >like-text
check_output "raw items may start like text" '^top = 2130706432$' run k.so highest x=like-text
echo RIFF... >sound
check_refused "a sound file" 'sound: looks like a WAV file' run k.so total x=sound
check_output "unless it is said to be raw" '^top = 1179011410$' run --raw k.so highest x=sound
check_refused "one file for two outputs" "./o: is given for both 'sum' and 'twice'" \
  run k.so both a=1 b=1 sum=o twice=./o

# ---- An existing output is left as it was

mkdir out && echo old >out/r.npy && chmod 640 out/r.npy
head -c 400000 /dev/zero >large.raw
with_small_files() (
  ulimit -f 100
  "$@"
)
check_refused "a kernel that cannot write it all" 'out/r.npy: cannot be written: File too large' \
  with_small_files saxpy a=1 x=large.raw y=large.raw r=out/r.npy
check_refused "a node that cannot" 'out/r.npy: cannot be written: File too large' \
  with_small_files run k.so add a=large.raw b=large.raw sum=out/r.npy
to_full_disk() {
  "$@" >/dev/full
}
check_refused "a full disk under another output" 'standard output: .*No space left on device' \
  to_full_disk run k.so both a=1 b=1 sum=out/r.npy twice=-
check_refused "or under a printed result" 'No space left' to_full_disk run k.so total x=1
check_refused "an input that ends badly" 'seven.raw: ends within' \
  run k.so add a=large.raw b=seven.raw sum=out/r.npy
check_refused "a missing folder" 'nowhere/r: cannot be written: No such' saxpy a=1 x=1 y=1 r=nowhere/r
check_output "after all these, the folder has just the old file" '^r.npy old$' \
  xargs <<<"$(ls -A out) $(cat out/r.npy)"

ln -s out/r.npy link.raw && saxpy a=1 x=1 y=1 r=link.raw
check_output "a link is written through, and the file keeps its mode" '^640 4$' \
  stat -c '%a %s' out/r.npy

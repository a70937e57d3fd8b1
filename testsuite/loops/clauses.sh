#!/bin/bash
# Each clause changes how its region is rebuilt, as the remark shows.
. "$TESTLIB/check.sh"

product='for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
  c[i * n + j] += a[i * n + k] * b[k * n + j];'
dot='for (int i = 0; i < n; i++) s += a[i] * b[i];'
stages='{ for (int i = 0; i < n; i++) a[i] += 1; for (int i = 0; i < n; i++) b[i] += a[i]; }'

# remark CLAUSES CODE OPTIONS...: prints what is said about CODE under a mark with CLAUSES.
remark() {
  printf '%s\n' 'float f(int n, float *a, float *b, float *c) { float s = 0;' \
    "#pragma streamclk kernel $1" "$2" 'return s; }' >region.c
  plugin_gcc -O2 -S region.c -fplugin-arg-streamclk-{force,report,isa=none} \
    -fdiagnostics-plain-output "${@:3}" 2>&1
}

# lacks PATTERN CLAUSES CODE OPTIONS...: it is rebuilt, and the remark has no match of PATTERN.
lacks() {
  local said
  said=$(remark "${@:2}") && echo "$said" && [[ $said == *rebuilt* && ! $said =~ $1 ]]
}

# emits WORD CLAUSES CODE OPTIONS...: the assembly has WORD in it.
emits() {
  remark "${@:2}" && grep -q "$1" region.s
}

check_output "a product gets every stage" 'tiles.*packed.*vectors' remark "" "$product"
check_output "tile gives the sizes" i:24 remark "tile(3 * 8, 32, 40)" "$product"
check "tile(off)" lacks 'tiles' "tile(off)" "$product"
check "vectorize(off)" lacks 'vectors of' "vectorize(off)" "$product"
check "packing uses the heap" emits malloc "" "$product"
check_refused "but for heap(off)" rebuilt emits malloc "heap(off)" "$product"
check_refused "or -ffreestanding" rebuilt emits malloc "" "$product" -ffreestanding
check "threads(off)" lacks 'threads' "threads(off)" "$product" -fopenmp

check "a sum keeps its order" lacks 'vectors of' "" "$dot"
check_output "but for reduction" 'vectors of' remark "reduction(+:s)" "$dot"
check "of its own variable" lacks 'vectors of' "reduction(+:c)" "$dot"
check "and operator" lacks 'vectors of' "reduction(*:s)" "$dot"
check_output "also of an array that GCC splits up" 'vectors of' remark "" \
  $'{ float t[2] = {0};\n#pragma streamclk kernel reduction(+:t)\n'"${dot/s +=/t[1] +=} s = t[1]; }"
check_output "or -fassociative-math" 'vectors of' remark "" "$dot" -ffast-math
check_output "an inner mark adds its clauses" 'vectors of' \
  remark "" $'{\n#pragma streamclk kernel reduction(+:s)\n'"$dot }"

second_nest=$'S0.*\n(for|tiles) .*S1'
check "fuse(max) leaves one nest" lacks "$second_nest" "fuse(max)" "$stages"
check_output "fuse(min) leaves two" "$second_nest" remark "fuse(min)" "$stages"

check "overlap is tested" emits overlap "" "$stages" -fplugin-arg-streamclk-trace
check_refused "but for noalias" rebuilt emits overlap noalias "$stages" -fplugin-arg-streamclk-trace

/* A clause that is unknown or malformed is an error at the token that is wrong. */

// clang-format off
#define LOOP for (int i = 0; i < n; i++) s += a[i]

float f(int n, float *a) {
  float s = 0;
#pragma streamclk kernel unroll(4) /* { dg-error "26: unknown clause 'unroll'" } */
  LOOP;
#pragma streamclk kernel noalias 7 /* { dg-error "expected a clause" } */
  LOOP;
#pragma streamclk kernel tile /* { dg-error "expected '.'" } */
  LOOP;
#pragma streamclk kernel tile(32 /* { dg-error "expected '.'" } */
  LOOP;
#pragma streamclk kernel tile() /* { dg-error "must be an integer constant" } */
  LOOP;
#pragma streamclk kernel tile(n) /* { dg-error "must be an integer constant" } */
  LOOP;
#pragma streamclk kernel tile(1.5) /* { dg-error "must be an integer constant" } */
  LOOP;
#pragma streamclk kernel tile(0) /* { dg-error "from 1 to" } */
  LOOP;
#pragma streamclk kernel tile(8, -8) /* { dg-error "34: .*from 1 to" } */
  LOOP;
#pragma streamclk kernel tile(1 / 0) /* { dg-error "from 1 to" } */
  LOOP;
#pragma streamclk kernel tile(1 << 99) /* { dg-error "from 1 to" } */
  LOOP;
#pragma streamclk kernel tile(1, 1, 1, 1, 1, 1, 1, 1, 1) /* { dg-error "more than 8" } */
  LOOP;
#pragma streamclk kernel tile(8) tile(off) /* { dg-error "a second 'tile'" } */
  LOOP;
#pragma streamclk kernel fuse(max) fuse(min) /* { dg-error "a second 'fuse'" } */
  LOOP;
#pragma streamclk kernel fuse(all) /* { dg-error "'max' or 'min'" } */
  LOOP;
#pragma streamclk kernel vectorize(on) /* { dg-error "expected 'off'" } */
  LOOP;
#pragma streamclk kernel reduction(-:s) /* { dg-error "unknown reduction operator" } */
  LOOP;
#pragma streamclk kernel reduction(+ s) /* { dg-error "expected ':'" } */
  LOOP;
#pragma streamclk kernel reduction(+:) /* { dg-error "name of a variable" } */
  LOOP;
#pragma streamclk kernel reduction(+:a[0]) /* { dg-error "expected '.'" } */
  LOOP;
#pragma streamclk kernel reduction(+:typo) /* { dg-error "38: .*no variable 'typo'" } */
  LOOP;
#pragma streamclk off noalias /* { dg-error "takes no clauses" } */
  LOOP;
  return s;
}

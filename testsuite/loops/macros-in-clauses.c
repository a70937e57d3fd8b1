/* Macros expand in a clause's numbers, and not in its words. */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-plugin-args "force isa=none" } */

// clang-format off
#define ROWS (3 * SIDE + 1)
#define SIDE 8
#define kernel not a word
#define tile 1 + 2
#define max 7
#define off (void)0
enum { COLUMNS = 20 };

void transpose(int n, float *a, float *b) {
#pragma streamclk kernel tile(ROWS - 1, COLUMNS << 1) fuse(max), threads(off) require
  for (int i = 0; i < n; i++) /* { dg-optimized "rebuilt" } */
    for (int j = 0; j < n; j++)
      b[j * n + i] = a[i * n + j];
}

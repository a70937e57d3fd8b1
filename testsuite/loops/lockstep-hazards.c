/* Loops whose dependences alone would allow vectors, though something else does not. */
/* { dg-do run } */
/* { dg-plugin-args "force" } */
/* { dg-options "-fopt-info-loop-optimized" } */
/* { dg-final { scan-compiler-times "streamclk: rebuilt" 4 } } */
/* { dg-final { same-bits } } */
#include <stdio.h>

enum {
  SIZE = 75
};

static int data[SIZE * SIZE], copy[SIZE], bins[256];
static unsigned char keys[SIZE];

/* Only one iteration assigns `found`, and its value is needed after the loop. */
__attribute__((noinline)) static int pick(int n, int wanted) {
  static int found[1];
  int picked[1] = {-1};
#pragma streamclk kernel
  for (int row = 0; row < 2; row++) {
    int local[1] = {-1};
    for (int i = 0; i < n; i++) {
      int value = data[i] * data[i] + row;
      copy[i] = value;
      if (i == wanted)
        local[0] = value;
    }
    found[0] = picked[0] = local[0];
  }
  return found[0] + picked[0];
}

/* The place of the update seems fixed, but follows a key that the loop changes. */
__attribute__((noinline)) static void tally(int n) {
#pragma streamclk kernel
  for (int i = 0; i < n; i++) {
    unsigned char key = keys[i];
    keys[i] = 1;
    copy[i] = keys[n - 1 - i];
    bins[key] += data[i];
  }
}

/* Iteration k of the inner loop changes what all the others read. */
__attribute__((noinline)) static void relax(int n, int *d) {
#pragma streamclk kernel
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i * n + j] = (d[i * n + k] + 3 * d[k * n + j] + d[i * n + j]) % 1000;
}

/* The first statement's loop has one iteration, and its place is private only within that. */
__attribute__((noinline)) static void once_a_row(int n, int *d) {
#pragma streamclk kernel fuse(min) tile(off)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j == 0)
        d[3] = (d[3] + d[2] * 5) % 1000;
      d[j] = (d[j] + d[j + 1]) % 1000;
    }
}

int main(void) {
  static const int sizes[] = {0, 1, 2, 17, SIZE};
  for (int s = 0; s < 5; s++) {
    int n = sizes[s];
    for (int i = 0; i < SIZE * SIZE; i++)
      data[i] = i * 7919 % 1009;
    for (int i = 0; i < SIZE; i++)
      keys[i] = (unsigned char)(i * 37);
    unsigned hash = (unsigned)pick(n, n / 3);
    tally(n);
    relax(n, data);
    once_a_row(n, data);
    for (int i = 0; i < SIZE * SIZE; i++)
      hash = hash * 31 + (unsigned)(data[i] + bins[i % 256] + copy[i % SIZE]);
    printf("%d %x\n", n, hash);
  }
  return 0;
}

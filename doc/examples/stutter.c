/* Three small nodes. Build with -fplugin-arg-streamclk-report to see the clocks that are inferred.
 */

#include <stdio.h>
#include <streamclk.h>
#include <time.h>

/* Takes tokens from x and y in turn. */
sclk_node void weave(sclk_stream int x, sclk_stream int y, sclk_out int z) {
  z = sclk_merge("(10)", x, y);
}

/* Says each token twice. The second copy waits one instant, in a buffer of size 1. */
sclk_node void stutter(sclk_stream int k, sclk_out int o) {
  weave(k, sclk_buffer(k), o);
}

/* 0, 1, 2, ...: each token after the first is computed from the one before. */
sclk_node void nat(sclk_out int o) {
  int b;
  o = sclk_merge("1(0)", 0, 1 + b);
  b = sclk_buffer(o);
}

enum {
  COUNT = 1 << 15,
  CALLS = 200
};

static int numbers[COUNT], doubled[2 * COUNT];

int main(void) {
  nat(numbers);

  double best = 1e9;
  for (int round = 0; round < 5; round++) {
    clock_t start = clock();
    for (int call = 0; call < CALLS; call++)
      stutter(numbers, doubled);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    best = seconds < best ? seconds : best;
  }
  fprintf(stderr, "time: %f s\n", best);

  for (int i = 0; i < 10; i++)
    printf("%d ", doubled[i]);
  printf("... %d\n", doubled[2 * COUNT - 1]);
  return 0;
}

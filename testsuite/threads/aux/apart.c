/* Long calls that the library runs, with each kind of result. */

#include "testsuite/threads/aux/apart.h"
#include "testsuite/lib/bits.h"

enum {
  N = 900,
  M = 1100
};

static float a[N][M], b[N][M], blocks[N / 3][M / 4];
static unsigned long threads[N * M];

/* On a busy machine the caller may do several calls alone before a worker gets its turn. */
static void probe(void) {
  for (int attempt = 0; attempt < 1000; attempt++) {
    note_thread(threads);
    for (int i = 1; i < N * M; i++)
      if (threads[i] != threads[0]) {
        puts("shared");
        return;
      }
  }
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1)
    probe();
  fill_floats(a[0], N * M, 1);
  smooth(a, b);
  smooth(b, b);
  update(a, b);
  print_hash("arrays", b, sizeof b);

  float sums[3];
  sclk_stream float t[], kept[];
  add_up(b, sums[0]);
  add_up(b, blocks);
  smooth(a, t);
  add_up(t, sums[1]);
  keep_large(b, kept);
  add_up(kept, sums[2]);
  print_hash("sums", sums, sizeof sums);
  print_hash("blocks", blocks, sizeof blocks);
}

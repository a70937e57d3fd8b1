/* Threads that use every part of the runtime at once, and leave scopes in every way. */
#include <streamclk.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
  THREADS = 4,
  TURNS = 10,
  ROWS = 6,
  COLUMNS = 1500
};

static int later(int a, int b) {
  return a * 0 + b;
}

// clang-format off
static sclk_kernel void number(sclk_out int r) { r = (int)(sclk_index(0) + sclk_index(1)); }
static sclk_kernel void slope(sclk_stream int x, sclk_out int r) { r = sclk_at(x, 1, 0) * sclk_at(x, 0, 1) / 3 - x * x / 3; }
static sclk_kernel void keep_odd(sclk_stream int x, sclk_mout int r) { r = x; if (x % 2) sclk_push(r); }
static sclk_kernel void count_down(sclk_stream int x, sclk_mout int r) { for (r = x % 4; r > 0; r--) sclk_push(r); }
static sclk_kernel void total(sclk_stream int x, sclk_reduce int sum) { sum += x; }
static sclk_kernel void last(sclk_stream int x, sclk_reduce int r) { r = later(r, x); }
// clang-format on

static atomic_int fault_count;
static char contexts[2];

/* Each handler must get its own context, though the threads keep changing them. */
static void first_handler(const sclk_error *error, void *context) {
  fault_count += error->message && context == &contexts[0];
}

static void second_handler(const sclk_error *error, void *context) {
  fault_count += error->message && context == &contexts[1];
}

static int work(int rows, int columns) {
  sclk_memstream int grid[rows][columns], halves[rows][columns / 2];
  sclk_memstream int counts[SCLK_ANY] = sclk_alloc(sizeof(int), 4);
  sclk_stream int t[], u[], pairs[][2], none[];
  int sum = 0, end = 0, blocks = 0;
  number(grid);
  slope(sclk_bounded(grid, SCLK_MIRROR), t);
  slope(t, u);
  total(u, halves);
  slope(grid, grid);
  keep_odd(grid, t);
  count_down(t, u);
  sclk_scatter(counts, u, 1, SCLK_ADD);
  sclk_gather(t, counts, u, SCLK_INC);
  sclk_group(pairs, t, SCLK_PERIODIC, 1, 2);
  sclk_flatten(t, pairs);
  total(t, sum);
  last(t, end);
  total(halves, blocks);

  sclk_copy(grid, t);
  sclk_gather(u, counts, t, SCLK_FETCH);
  last(none, end);
  return sum ^ end ^ blocks;
}

static int leave(int way, int size) {
  for (int turn = 0; turn < 2; turn++) {
    sclk_memstream int large[size][size];
    sclk_stream int t[];
    number(large);
    keep_odd(large, t);
    if (way == 0)
      return (int)sclk_count(t);
    if (way == 1)
      break;
    if (way == 2)
      continue;
    if (way == 3)
      goto done;
  }
done:
  return 0;
}

static void *run(void *result) {
  for (int turn = 0; turn < TURNS; turn++) {
    sclk_set_error_handler(turn % 2 ? second_handler : first_handler, &contexts[turn % 2]);
    *(unsigned *)result += (unsigned)(work(ROWS, COLUMNS) + leave(turn % 5, 20));
    sclk_global_free(sclk_global_alloc(100));
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  unsigned results[THREADS] = {0}, alone = 0;
  run(&alone);
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, run, &results[i]);
  int agreeing = 0;
  for (int i = 0; i < THREADS; i++)
    agreeing += pthread_join(threads[i], NULL) == 0 && results[i] == alone;
  printf("%d threads agree, %d faults in each turn\n", agreeing,
         fault_count / ((THREADS + 1) * TURNS));
  return fault_count % TURNS;
}

/* Calls that take their elements in order fuse with their producers, and give the same bits. */
/* { dg-do run } */
/* { dg-plugin-args "report" } */
/* { dg-final { same-bits } } */
#include "aux/expect.h"
#include "testsuite/lib/bits.h"

#include <math.h>
#include <streamclk.h>

typedef struct {
  float value;
  int place;
} entry;

static entry later_peak(entry a, entry b) {
  return b.value >= a.value ? b : a;
}

static float blend(float a, float b) {
  return a / 2 + b; /* not associative, so it shows the grouping */
}

// clang-format off
static sclk_kernel void scale(sclk_stream float x, sclk_out float r) { r = x * 3; }
static sclk_kernel void slow(sclk_stream float x, sclk_out float r) { r = sqrtf(fabsf(x)) / (x + 2) - x * x; }
static sclk_kernel void down(sclk_stream float x, sclk_out float r) { r = sclk_at(x, -1, 0) - sclk_at(x, 1, 1); }
static sclk_kernel void add_up(sclk_stream float x, sclk_reduce float sum) { sum += x; }
static sclk_kernel void add_onto(sclk_stream float x, sclk_accumulate(+) float sum) { sum = x; }
static sclk_kernel void blend_all(sclk_stream float x, sclk_reduce float r) { r = blend(r, x); }
static sclk_kernel void to_bin(int bins, sclk_stream float x, sclk_out int bin) { bin = (int)((x + 1) / 2 * (float)bins); }
static sclk_kernel void split(sclk_stream float x, sclk_mout float high, sclk_mout entry low) {
  high = x;
  low = (entry){x, (int)sclk_index(1)};
  if (x > 0) sclk_push(high); else sclk_push(low);
  if (x > 0.5F) sclk_push(high);
}
static sclk_kernel void find_peak(sclk_stream float x, sclk_accumulate(later_peak) entry best) {
  if (x < 2) best = (entry){x, (int)sclk_index(1)};
}
// clang-format on

enum {
  MOST = 9 * 4200
};
static float input[MOST], output[2 * MOST], table[97];
static entry entries[MOST];
static int counts[97], tickets[MOST];

static void show(const char *what) {
  printf("%s %llx\n", what,
         (unsigned long long)(hash_bytes(output, sizeof output) ^ hash_bytes(table, sizeof table) ^
                              hash_bytes(entries, sizeof entries) ^
                              hash_bytes(counts, sizeof counts) ^
                              hash_bytes(tickets, sizeof tickets)));
}

static void pushes(int n, int m, float x[n][m]) {
  sclk_stream float rooted[], sloped[], high[];
  sclk_stream entry low[];
  slow(x, rooted);
  down(rooted, sloped);
  split(sloped, high, low);
  sclk_copy(sclk_view(output, sclk_count(high)), high);
  sclk_copy(sclk_view(entries, sclk_count(low)), low);
  show("pushes");
}
/* { dg-final { scan-compiler "'slow', 'down' and 'split' fused into 2 loops over each tile; vectors" } } */
/* { dg-final { scan-compiler "'high' from 'split' is stored, because it is pushed to" } } */

static void blocks(int n, int m, float x[n][m], int rows, int columns) {
  sclk_stream float pooled[];
  down(x, pooled);
  add_up(pooled, sclk_view(output, rows, columns));
  add_onto(pooled, sclk_strided(output + MOST, rows, 1, columns, rows));
  add_up(pooled, table[0]);
  show("blocks");
}
/* { dg-final { scan-compiler "'pooled' from 'down' stays in registers" } } */

static void functions(int n, int m, float x[n][m]) {
  sclk_stream float folded[];
  entries[0].value = -INFINITY;
  scale(x, folded);
  find_peak(folded, entries[0]);
  blend_all(folded, sclk_view(output, n, 1));
  show("functions");
}
/* { dg-final { scan-compiler "'scale', 'find_peak' and 'blend_all' fused into one loop; vectors" } } */

static void transfers(int n, int m, float x[n][m], int bins) {
  sclk_stream int binned[], fetched_at[], counted_at[];
  sclk_stream float weights[], fetched[];
  to_bin(bins, x, binned);
  scale(x, weights);
  sclk_scatter(counts, binned, 1, SCLK_ADD);
  sclk_scatter(table, binned, weights, SCLK_MAX);
  show("scatter");
  to_bin(bins, x, fetched_at);
  sclk_gather(fetched, table, fetched_at, SCLK_FETCH);
  scale(fetched, sclk_view(output, n, m));
  show("gather");
  to_bin(bins, x, counted_at);
  sclk_gather(sclk_view(tickets, n, m), counts, counted_at, SCLK_INC);
  show("count");
}
/* { dg-final { scan-compiler "'to_bin', 'scale', 'sclk_scatter' and 'sclk_scatter' fused into one loop; vectors" } } */
/* { dg-final { scan-compiler "'to_bin', 'sclk_gather' and 'scale' fused" } } */
/* { dg-final { scan-compiler "'counted_at' from 'to_bin' stays in registers" } } */

/* Even an offset that is computed is found before anything is written. */
static void bad_offsets(int bins) {
  sclk_stream int places[];
  float x[3] = {-1, 0, 0.75F};
  int base[4] = {0};
  signed char narrow[2] = {1, (signed char)(bins - 9)};
  EXPECT_FAULT(SCLK_ERROR_OFFSET, "offset 4, at position 1", to_bin(bins, x, places);
               sclk_scatter(base, places, 1, SCLK_ADD));
  EXPECT_ITEMS(int, base, 0, 0, 0, 0);
  EXPECT_FAULT(SCLK_ERROR_OFFSET, "offset -1", sclk_gather(places, tickets, narrow, SCLK_FETCH));
}

int main(void) {
  static const int shapes[][4] = {{0, 4, 0, 1},    {1, 1, 1, 1},   {3, 7, 3, 1},
                                  {6, 75, 2, 25},  {8, 64, 4, 32}, {9, 4200, 3, 2100},
                                  {9, 4200, 1, 60}};
  fill_floats(input, MOST, 1);
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    int n = hidden(shapes[i][0]), m = hidden(shapes[i][1]);
    pushes(n, m, (void *)input);
    blocks(n, m, (void *)input, shapes[i][2], shapes[i][3]);
    functions(n, m, (void *)input);
    transfers(n, m, (void *)input, hidden(96));
  }
  bad_offsets(hidden(8));
  return failures;
}

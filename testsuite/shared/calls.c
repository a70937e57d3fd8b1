/* Collective calls give the bits that the same calls give on private arrays.
   { dg-do run } { dg-variants "-O0" "-O2" } { dg-processes 2 3 4 } { dg-plugin-args isa=none }
   { dg-additional-sources aux/unaware.c } */
#include <streamclk/shared.h>

#include "testsuite/shared/aux/unaware.h"
#include "testsuite/streams/aux/expect.h"

#include <stdlib.h>

static sclk_kernel void noise(int seed, sclk_out double r) {
  r = sclk_random(seed, 0) * 1000 - 400 + (double)sclk_index(0);
}

/* Declares NAME as shared in the WAY given, and own_NAME as private, with the same contents. */
#define TWINS(way, name, shape, seed)                                                              \
  way sclk_memstream double name shape;                                                            \
  sclk_memstream double own_##name shape;                                                          \
  noise(seed, name);                                                                               \
  noise(seed, own_##name)

static sclk_kernel void compare(sclk_stream double a, sclk_stream double b, sclk_reduce int count) {
  count += a != b;
}

#define EXPECT_SAME(a, b)                                                                          \
  do {                                                                                             \
    int differences;                                                                               \
    compare(a, b, differences);                                                                    \
    EXPECT(differences == 0);                                                                      \
  } while (0)

/* ---- Halos */

static sclk_kernel void wide(sclk_stream double x, sclk_out double r) {
  r = sclk_at(x, -5, 0) - 0.5 * sclk_at(x, 4, 1) + 0.25 * sclk_at(x, 1, -1) + x;
}

/* Shares may be empty, or narrower than the halo; the array itself may be too. */
static void halos(int n) {
  TWINS(sclk_shared, a, [n][7], 1);
  TWINS(sclk_shared, b, [n][7], 2);
  sclk_shared sclk_memstream double edge = 3;
  double own_edge = 3;
  for (int turn = 0; turn < 2; turn++) {
    wide(sclk_bounded(a, SCLK_PERIODIC), b);
    wide(sclk_bounded(b, SCLK_MIRROR), b);
    wide(sclk_bounded(b, SCLK_CONSTANT, &edge, SCLK_EDGE), a);
    wide(a, b);
    wide(sclk_bounded(own_a, SCLK_PERIODIC), own_b);
    wide(sclk_bounded(own_b, SCLK_MIRROR), own_b);
    wide(sclk_bounded(own_b, SCLK_CONSTANT, &own_edge, SCLK_EDGE), own_a);
    wide(own_a, own_b);
  }
  EXPECT_SAME(a, own_a);
  EXPECT_SAME(b, own_b);
  EXPECT(b[n - 1][3] == own_b[n - 1][3] && b[0][3] == own_b[0][3]);
}

static sclk_kernel void swap(sclk_stream double x[2], sclk_out double r[2]) {
  r[0] = sclk_at(x, 1)[1];
  r[1] = x[0];
}

static sclk_kernel void noise_like(sclk_stream double x, sclk_out double r) {
  r = x * sclk_random(2, 0);
}

static sclk_kernel void cross(sclk_stream double x, sclk_out double even, sclk_out double odd) {
  even = x + 1;
  if (x > 0)
    odd = -x;
}

/* Outputs whose rows have other owners than the rows that are run. */
static void views(void) {
  TWINS(sclk_shared, a, [2][40], 1);
  TWINS(sclk_shared_by(3), b, [2][40], 2);
  TWINS(sclk_shared, c, [13][6], 3);
  swap(sclk_soa(a), sclk_soa(b));
  swap(sclk_soa(b), sclk_soa(a));
  cross(sclk_slice(c, 2, 12, 1, 3, 6, 1), sclk_slice(c, 0, 10, 1, 0, 6, 2),
        sclk_slice(c, 3, 13, 1, 1, 6, 2));
  sclk_copy(c[12], c[0]);
  sclk_stream double t[];
  noise_like(b, t);
  swap(sclk_soa(t), sclk_soa(a));
  swap(sclk_soa(own_a), sclk_soa(own_b));
  swap(sclk_soa(own_b), sclk_soa(own_a));
  cross(sclk_slice(own_c, 2, 12, 1, 3, 6, 1), sclk_slice(own_c, 0, 10, 1, 0, 6, 2),
        sclk_slice(own_c, 3, 13, 1, 1, 6, 2));
  sclk_copy(own_c[12], own_c[0]);
  sclk_stream double own_t[];
  noise_like(own_b, own_t);
  swap(sclk_soa(own_t), sclk_soa(own_a));
  EXPECT_SAME(a, own_a);
  EXPECT_SAME(b, own_b);
  EXPECT_SAME(c, own_c);
}

sclk_block void gradient(sclk_stream double x, sclk_export double g) {
  g = sclk_at(x, 1, 0) - sclk_at(x, -1, 1);
}

sclk_block sclk_preds(gradient) void advance(double g, double rate, sclk_out double r,
                                             sclk_accumulate(+) double energy) {
  r = rate * g;
  energy = g * g;
}

static sclk_graph(advance) void update(double rate, sclk_stream double x, sclk_out double r,
                                       sclk_accumulate(+) double energy);

static void graphs(void) {
  TWINS(sclk_shared, a, [11][50], 1);
  TWINS(sclk_shared, b, [11][50], 2);
  double energy = 0, own_energy = 0;
  update(0.5, sclk_bounded(a, SCLK_PERIODIC), b, energy);
  update(0.5, sclk_bounded(own_a, SCLK_PERIODIC), own_b, own_energy);
  EXPECT_SAME(b, own_b);
  EXPECT(energy == own_energy && energy > 0);
}

/* ---- Reductions and pushes */

static double lopsided(double a, double b) {
  return a * 0.999 + b;
}

static sclk_kernel void moments(sclk_stream double x, sclk_reduce double sums[2],
                                sclk_accumulate(max) double top, sclk_accumulate(^) long bits) {
  sums[0] += x;
  sums[1] += x * x;
  top = x;
  bits = (long)x;
}

static sclk_kernel void fold(sclk_stream double x, sclk_reduce double r) {
  r = lopsided(r, x);
}

static sclk_kernel void add(sclk_stream double x, sclk_accumulate(+) double r) {
  r = x;
}

static sclk_kernel void slope(sclk_stream double x, sclk_reduce double r, sclk_mout double steep) {
  steep = sclk_at(x, 1) - sclk_at(x, -2);
  r += steep;
  if (steep > 300)
    sclk_push(steep);
}

/* Shares end inside runs, and blocks inside shares. */
static void long_rows(int n) {
  TWINS(sclk_shared, a, [n], 1);
  TWINS(sclk_shared_by(2), blocks, [5], 2);
  sclk_stream double steep[], own_steep[];
  double got[5] = {0}, wanted[5] = {0}, sums[2], own_sums[2];
  long bits = 1, own_bits = 1;
  moments(a, sums, got[0], bits);
  fold(a, got[1]);
  add(a, blocks);
  slope(a, got[2], steep);
  fold(steep, got[3]);
  moments(own_a, own_sums, wanted[0], own_bits);
  fold(own_a, wanted[1]);
  add(own_a, own_blocks);
  slope(own_a, wanted[2], own_steep);
  fold(own_steep, wanted[3]);
  EXPECT_SAME(got, wanted);
  EXPECT_SAME(sums, own_sums);
  EXPECT_SAME(blocks, own_blocks);
  EXPECT_SAME(steep, own_steep);
  EXPECT(bits == own_bits && sclk_count(steep) == sclk_count(own_steep));
}

static void blocks_of_rows(int n, int m) {
  TWINS(sclk_shared, a, [n][2][m], 1);
  TWINS(sclk_shared, rows, [n][2][1], 2);
  TWINS(sclk_shared, columns, [1][2][m], 3);
  TWINS(, halves, [2][1][1], 4);
  sclk_shared sclk_memstream double total = 0.1;
  double own_total = 0.1;
  add(a, rows);
  add(a, columns);
  fold(a, halves);
  add(a, total);
  add(own_a, total);
  add(own_a, own_rows);
  add(own_a, own_columns);
  fold(own_a, own_halves);
  add(own_a, own_total);
  add(own_a, own_total);
  EXPECT_SAME(rows, own_rows);
  EXPECT_SAME(columns, own_columns);
  EXPECT_SAME(halves, own_halves);
  EXPECT(total == own_total);
}

/* ---- Random access */

static sclk_kernel void look_up(const double *table, sclk_stream int i, sclk_out double r) {
  r = table[i];
}

/* Its loop is the same for every element, and so runs outside the nest. */
static sclk_kernel void normalise(int n, const double *table, sclk_inout double x) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += table[i];
  x /= total;
}

static sclk_kernel void scramble(int limit, sclk_out int i) {
  i = (int)(sclk_random(9, 0) * limit);
}

static void random_access(void) {
  TWINS(sclk_shared, table, [23], 1);
  TWINS(sclk_shared_by(4), values, [50], 2);
  sclk_shared sclk_memstream int offsets[50];
  int own_offsets[50];
  sclk_stream double fetched[], own_fetched[];
  normalise(hidden(23), table, values);
  scramble(23, offsets);
  sclk_scatter(table, offsets, values, SCLK_ADD);
  sclk_gather(fetched, table, offsets, SCLK_INC);
  look_up(table, offsets, values);
  sclk_scatter(values, offsets, 2.5, SCLK_MUL);
  normalise(hidden(23), own_table, own_values);
  scramble(23, own_offsets);
  sclk_scatter(own_table, own_offsets, own_values, SCLK_ADD);
  sclk_gather(own_fetched, own_table, own_offsets, SCLK_INC);
  look_up(own_table, own_offsets, own_values);
  sclk_scatter(own_values, own_offsets, 2.5, SCLK_MUL);
  EXPECT_SAME(table, own_table);
  EXPECT_SAME(values, own_values);
  EXPECT_SAME(fetched, own_fetched);

  /* With no shared stream, each process looks up what it likes. */
  int mine[1] = {SCLK_MYPROC};
  double found[1];
  look_up(table, mine, found);
  EXPECT(found[0] == own_table[SCLK_MYPROC]);

  double *replicated = sclk_global_alloc(sizeof(double[23]));
  sclk_copy(sclk_view(replicated, 23), table);
  look_up(replicated, offsets, values);
  EXPECT(values[49] == own_table[own_offsets[49]]);
  sclk_global_free(replicated);
}

/* ---- Connectors in other functions, and kernels in other files */

static void halve_twice(sclk_stream double t[]) {
  halve(t, t);
  halve(t, t);
}

static void other_files(void) {
  TWINS(sclk_shared, a, [9][4], 1);
  sclk_stream double t[], own_t[];
  halve(a, t);
  halve(own_a, own_t);
  halve_twice(t);
  halve_twice(own_t);
  if (SCLK_MYPROC == 0)
    EXPECT(sclk_dim(t, 0) == 9 && sclk_count(t) == 36);
  EXPECT_SAME(t, own_t);
  EXPECT(halve_and_add(t) == halve_and_add(own_t));
  EXPECT_SAME(t, own_t);
}

/* A call comes after the accesses before it and before those after it, in every process. */
static void program_order(void) {
  sclk_shared sclk_memstream double a[8];
  for (int turn = 1; turn < 20; turn++) {
    if (SCLK_MYPROC == turn % SCLK_PROCS)
      a[turn % 8] = 2 * turn;
    halve(a, a);
    EXPECT(a[turn % 8] == turn);
  }
}

int main(void) {
  for (int n = 1; n < 100; n += 2 * n)
    halos(n);
  views();
  graphs();
  long_rows(35);
  long_rows(50005);
  blocks_of_rows(2, 1);
  blocks_of_rows(14, 4500);
  random_access();
  other_files();
  program_order();
  return failures;
}

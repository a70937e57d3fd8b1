/* The examples of pystencils.flow's guide to flowgraphs, with the results of the code that it
 * shows.
 */
/* { dg-do run } */
/* { dg-variants "-O0" "-O2" } */

#include <streamclk.h>

#include "../streams/aux/expect.h"

/* ---- Blocks, and how they are connected */

sclk_block void example(double z, double v, sclk_export double y, sclk_out double f,
                        sclk_accumulate(max) double q) {
  double x;
  f = y / z;
  q = 2 * y;
  y = x / 2 * v;
  x = z + 1;
}

sclk_block sclk_preds(example) void store_g0(double y, sclk_export double z, sclk_out double g[2]) {
  g[0] = y;
  z = y + 2;
}

sclk_block sclk_preds(example)
    sclk_preds(store_g0) void store_g1(double y, double z, sclk_out double g[2]) {
  g[1] = y + z;
}

sclk_graph(example) void one_block(sclk_out double f, sclk_accumulate(max) double q, double v,
                                   double z);
sclk_graph(store_g0) void two_blocks(sclk_out double f, sclk_out double g[2],
                                     sclk_accumulate(max) double q, double v, double z);
sclk_graph(store_g1) void my_graph(double v, double z, sclk_out double f, sclk_out double g[2],
                                   sclk_accumulate(max) double q);

/* ---- A subgraph, with predecessors */

sclk_block void block_x(sclk_export double z) {
  z = 4;
}

sclk_block void block_y(double a, sclk_export double v) {
  v = a / 2;
}

sclk_block sclk_preds(block_y, block_x) void embedded(double v, double z, sclk_out double f,
                                                      sclk_out double g[2],
                                                      sclk_accumulate(max) double q) {
  my_graph(v, z, f, g, q);
}

sclk_graph(embedded) void with_subgraph(double a, sclk_out double f, sclk_out double g[2],
                                        sclk_accumulate(max) double q);

/* ---- Cases */

sclk_block void fifteen(sclk_export double x) {
  x = 15;
}

sclk_graph(fifteen) void some_graph(sclk_export double x);

sclk_block void block_w(sclk_export double w) {
  w = -4.2;
}

sclk_block sclk_preds(block_w) void fallback(double w, sclk_export double x) {
  x = w;
}

sclk_graph(fallback) void otherwise(sclk_export double x);

sclk_block sclk_preds(block_x, block_y) void my_case_distinction(double t, double v, double z,
                                                                 sclk_export double x) {
  if (t < 0)
    some_graph(x);
  else if (t > 0)
    x = v + z;
  else
    otherwise(x);
}

sclk_graph(my_case_distinction) void cases(sclk_stream double t, double a, sclk_export double x);

enum {
  ROWS = 3,
  COLUMNS = 21
};

static double f[ROWS][COLUMNS], g[ROWS][COLUMNS][2];

/* With v = 3 and z = 4, x is 5 and y is 7.5. Clears the fields. */
static void expect_fields(double g0, double g1) {
  for (int i = 0; i < ROWS; i++) {
    for (int j = 0; j < COLUMNS; j++) {
      EXPECT(f[i][j] == 1.875 && g[i][j][0] == g0 && g[i][j][1] == g1);
      f[i][j] = g[i][j][0] = g[i][j][1] = 0;
    }
  }
}

int main(void) {
  double q = 1;
  one_block(f, q, 3, 4);
  expect_fields(0, 0);
  EXPECT(q == 15);

  q = 100;
  two_blocks(f, g, q, 3, 4);
  expect_fields(7.5, 0);
  EXPECT(q == 100);

  q = -1;
  my_graph(3, 4, f, g, q);
  expect_fields(7.5, 17);
  EXPECT(q == 15);

  q = -1;
  with_subgraph(6, f, g, q);
  expect_fields(7.5, 17);
  EXPECT(q == 15);

  double t[COLUMNS], x[COLUMNS];
  for (int j = 0; j < COLUMNS; j++)
    t[j] = j % 3 - 1;
  cases(t, 6, x);
  for (int j = 0; j < COLUMNS; j++)
    EXPECT(x[j] == (t[j] < 0 ? 15 : t[j] > 0 ? 7 : -4.2));
  return failures;
}

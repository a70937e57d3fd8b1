/* The product of a sparse matrix and a vector, in two ways.

     gcc -O2 -fplugin=streamclk.so sparse.c -o sparse -lstreamclk  */

#include <streamclk.h>

#include <stdio.h>

enum {
  ROWS = 4,
  ENTRIES = 7
};

/* Compressed rows: each row runs from its start up to that of the next. */
sclk_kernel void row_product(const int *columns, const double *values, const double *x,
                             sclk_stream int start, sclk_stream int end, sclk_out double y) {
  y = 0;
  for (int k = start; k < end; k++)
    y += values[k] * x[columns[k]];
}

sclk_kernel void multiply(sclk_stream double a, sclk_inout double b) {
  b *= a;
}

int main(void) {
  const int starts[ROWS + 1] = {0, 2, 2, 5, 7};
  const int rows[ENTRIES] = {0, 0, 2, 2, 2, 3, 3}, columns[ENTRIES] = {0, 3, 0, 1, 2, 1, 3};
  const double values[ENTRIES] = {2, -1, 4, 0.5, 3, 1, 1}, x[ROWS] = {1, 2, 3, 4};

  double by_rows[ROWS];
  row_product(columns, values, x, sclk_slice(starts, 0, ROWS, 1),
              sclk_slice(starts, 1, ROWS + 1, 1), by_rows);

  /* A list of entries, in any order: fetch, multiply, and add into the rows. */
  double by_entries[ROWS] = {0};
  sclk_stream double terms[];
  sclk_gather(terms, x, columns, SCLK_FETCH);
  multiply(values, terms);
  sclk_scatter(by_entries, rows, terms, SCLK_ADD);

  int differ = 0;
  for (int i = 0; i < ROWS; i++) {
    printf("y[%d] = %g\n", i, by_rows[i]);
    differ |= by_rows[i] != by_entries[i];
  }
  return differ;
}

/* The state of one call of an operator in its plain form. */

#ifndef STREAMCLK_RUNTIME_OPERATOR_H
#define STREAMCLK_RUNTIME_OPERATOR_H

#include "runtime/internal.h"

#pragma GCC visibility push(hidden)

extern const char *const sclk_operator_names[];

/* One dimension of an operator. Item j of window i is read from `start + i * step + j`. */
typedef struct {
  const sclk_axis *axis;
  ptrdiff_t extent; /* of the source */
  ptrdiff_t count;  /* of the destination */
  ptrdiff_t start;
  ptrdiff_t step;
  ptrdiff_t width;
} axis_map;

typedef struct {
  const sclk_site *site;
  int op;
  const sclk_array *source;
  const sclk_array *other;
  axis_map maps[SCLK_MAX_RANK];
  int rank; /* the result's, and then all its extents, those of its element too */
  int dimensions;
  size_t shape[2 * SCLK_MAX_RANK];
} operation;

/* Checks the call, and fills in all after `other`. Returns false after a fault. */
bool sclk_check_operation(operation *o, const sclk_array *destination, const sclk_axis *axes);

bool sclk_reads_destination(const operation *o, const sclk_array *destination);

/* Makes the rows from LO up to HI, which are not empty, of an operator that has axes. */
void sclk_copy_mapped(const operation *o, const sclk_array *to, size_t lo, size_t hi);

/* Copies all of FROM to the rows FIRST, FIRST + STEP, ... of TO. */
void sclk_copy_rows(const sclk_array *to, ptrdiff_t first, ptrdiff_t step, const sclk_array *from);

#pragma GCC visibility pop

#endif

/* The values that an integer expression can have, as far as types and known facts tell. */
#ifndef PASSES_ALGEBRA_INTERVAL_H
#define PASSES_ALGEBRA_INTERVAL_H

#include "passes/ir/ir.h"
#include "passes/support/table.h"

/* Both ends included. Unsigned 64-bit values are taken as signed, so theirs may be everything. */
typedef struct {
  int64_t low;
  int64_t high;
} interval;

interval interval_of_type(ir_type type);
bool interval_within(interval inner, interval outer);
interval interval_scale(interval a, int64_t factor);
bool interval_is_everything(interval range);

/* `known` maps expressions to their intervals, and remembers each answer. */
interval interval_of(table *known, const ir_expr *e);
void interval_declare(table *known, const ir_expr *e, interval range);

#endif

/* Addresses and other index arithmetic as sums of products, so that two ways to write one address
   become one expression, and the distance between two addresses can be read off. */
#ifndef PASSES_VECTOR_LINEAR_H
#define PASSES_VECTOR_LINEAR_H

#include "passes/ir/walk.h"

typedef struct {
  ir_expr *factor; /* an index that is no sum */
  int64_t coefficient;
} linear_term;

/* base + terms + constant, all wrapping. */
typedef struct {
  ir_expr *base; /* a pointer that is no sum; null for a number */
  LIST(linear_term) terms;
  int64_t constant;
} linear_sum;

/* Remembers the sum of each expression that it has seen. */
typedef struct {
  ir_context *ir;
  table sums;
} linear_cache;

/* Whether the type is a pointer or an integer of an index's size. */
bool linear_accepts(ir_type type);

linear_sum linear_of(linear_cache *cache, ir_expr *e);

/* A pointer or an index, with the constant added last. */
ir_expr *linear_expr(ir_context *ir, linear_sum sum);

/* `e` in the one form that all of its equals have. */
ir_expr *linear_normal(linear_cache *cache, ir_expr *e);

/* a + times * b, where `b` is a number. */
linear_sum linear_add(ir_context *ir, linear_sum a, int64_t times, linear_sum b);

int64_t linear_coefficient(linear_sum sum, const ir_expr *factor);

/* Returns the normal form of `e` less its constant, which goes to `offset`. */
ir_expr *linear_stem(linear_cache *cache, ir_expr *e, int64_t *offset);

/* Whether `to - from` is a constant, which then goes to `distance`. */
bool linear_distance(linear_cache *cache, ir_expr *from, ir_expr *to, int64_t *distance);

/* A copy of the block with every address in normal form. */
ir_block linear_normalise_addresses(linear_cache *cache, const ir_block *block);

#endif

/* The value of an index or an address at typical sizes, in the middle of the loops. It guides
   choices that cannot make the result wrong. */
#ifndef PASSES_MODEL_SAMPLE_H
#define PASSES_MODEL_SAMPLE_H

#include "passes/model/model.h"

enum {
  SAMPLE_SIZE = 1000
};

typedef struct {
  const loop_nest *nest;
  int64_t size; /* of every parameter that `values` lacks */
  table values; /* of expressions */
} sample;

sample sample_create(const loop_nest *nest, int64_t size);
void sample_set(sample *at, const ir_expr *e, int64_t value);
int64_t sample_value(sample *at, const ir_expr *e);

/* Fills in the access's `steps`. */
void sample_steps(const loop_nest *nest, model_access *access);

#endif

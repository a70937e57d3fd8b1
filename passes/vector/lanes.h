/* Makes vector expressions, of any length unless stated. */
#ifndef PASSES_VECTOR_LANES_H
#define PASSES_VECTOR_LANES_H

#include "passes/vector/stages.h"

enum {
  /* Items that lie further apart are not worth loading as whole vectors. */
  MAX_SHUFFLED_STRIDE = 8
};

/* Whether vectors have lanes of this type, which is no truth value. */
bool has_vector_form(ir_type type);

/* The lanes of each of the machine's vectors that one of `type` is split into. */
int piece_lanes(const vectoriser *v, ir_type type);

/* Whether loads and stores of lanes of this type can be masked. */
bool has_masks(const vectoriser *v, ir_type type);

/* Whether `e` is the counter times a constant, which goes to `stride`, plus something uniform. */
bool constant_stride(vectoriser *v, variance *lanes, ir_var *counter, ir_expr *e, int64_t *stride);

/* Whether two accesses are to different parts of records that the counter steps through, so that
   they never meet, whatever their iterations. */
bool are_separate_fields(vectoriser *v, variance *lanes, ir_var *counter, ir_expr *a,
                         ir_type a_type, ir_expr *b, ir_type b_type);

ir_type mask_type(int bits, int lanes);
ir_expr *splat(ir_context *ir, ir_type type, ir_expr *scalar);
/* 0, step, 2 * step, ... */
ir_expr *ramp(ir_context *ir, ir_type type, int64_t step);
ir_expr *extract(ir_context *ir, ir_expr *vector, int first, int lanes);
/* From scalars or vectors, which are all alike. */
ir_expr *join(ir_context *ir, ir_type type, int count, ir_expr *const *parts);
ir_expr *load_as(ir_context *ir, ir_type type, ir_expr *address, ir_access access, ir_expr *guard);
void put_store_as(const ir_builder *at, ir_expr *address, ir_expr *value, ir_access access,
                  ir_expr *guard);

typedef struct {
  ir_expr *vector; /* null if any value will do */
  int lane;
} lane_source;

/* The vector whose lanes come from `sources`, which it spoils. They are all of `type`, which is no
   longer than the machine's. */
ir_expr *pick_lanes(ir_context *ir, ir_type type, lane_source *sources);

/* The most neighbouring items of `size` bytes that are worth transposing at once. */
int transposed_run(const vectoriser *v, int size);

/* Takes `count` vectors as rows of square blocks side by side, and transposes each block. */
void transpose_blocks(ir_context *ir, ir_expr **rows, int count);

#endif

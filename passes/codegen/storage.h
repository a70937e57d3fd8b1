/* Where a plan's scalars and packed copies live. */
#ifndef PASSES_CODEGEN_STORAGE_H
#define PASSES_CODEGEN_STORAGE_H

#include "passes/schedule/plan.h"

typedef struct {
  int dimension;
  ir_expr *first;
  ir_expr *count; /* in terms of the parameters */
} storage_axis;

/* Memory from the heap, of `item_bytes` times each axis's count. */
typedef struct {
  ir_var *pointer;
  int64_t item_bytes;
  LIST(storage_axis) axes; /* outermost first */
} heap_buffer;

/* A scalar is a variable where the plan finishes with one iteration's value before it starts on
   the next, and is otherwise expanded into a buffer. */
typedef struct {
  ir_var *variable;
  const heap_buffer *buffer;
} scalar_home;

typedef struct {
  table homes; /* of scalars */
  table packs; /* the pointer variable of each packed access */
  LIST(heap_buffer *) buffers;
} storage_plan;

/* The rows that each panel of a pack has room for beyond its own. */
int64_t storage_spare_rows(const plan_node *pack);

/* False if the plan needs a heap that the region may not use. */
bool storage_assign(loop_model *model, plan_node *plan, storage_plan *storage);

/* Whether each value of a scalar lives and dies within one iteration of `node`. */
bool storage_is_confined(loop_model *model, const plan_node *node, const model_array *array);

ir_expr *storage_buffer_bytes(ir_context *ir, const heap_buffer *buffer);

#endif

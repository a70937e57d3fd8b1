/* One statement at one place in the new loops. Shared by the files of this folder only. */
#ifndef PASSES_CODEGEN_INSTANCE_H
#define PASSES_CODEGEN_INSTANCE_H

#include "passes/codegen/writer.h"

typedef struct {
  const code_writer *w;
  ir_context *ir;
  const model_statement *statement;
  const plan_node *node; /* where it is written */
  ir_rewriter rewriter;
} instance;

/* instance.c */

/* With the counters bound that `node` and the loops round it run over. */
instance instance_at(const code_writer *w, const plan_node *node, const model_statement *statement);

/* Binds the counter that the row is made of, given the row's value. */
void instance_bind_row(instance *self, const schedule_row *row, ir_expr *value);

/* In the user's memory, or in the buffer of an expanded scalar. */
ir_expr *instance_address(instance *self, const model_access *access);

/* A part of the statement, as it is computed here. */
ir_expr *instance_translate(instance *self, ir_expr *e);

/* packing.c: has the instance take its packed operands from their buffers. */
void instance_use_packs(instance *self);

#endif

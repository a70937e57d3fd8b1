/* The state of code generation at one node. Shared by the files of this folder only. */
#ifndef PASSES_CODEGEN_WRITER_H
#define PASSES_CODEGEN_WRITER_H

#include "passes/codegen/codegen.h"
#include "passes/ir/walk.h"

/* The variable that a regrouping loop gathers an action's contributions in. */
typedef struct {
  const model_action *action;
  const model_access *store;
  ir_var *partial;
} gathering;

typedef struct {
  loop_model *model;
  const storage_plan *storage;
  planned_loops *loops;
  ir_builder at;
  isl_set *known;      /* about the parameters, which include the loops' variables */
  isl_set **instances; /* of each statement, in this iteration of the loops so far */
  int block_depth;     /* of the deepest statement that has a packed register block, or 0 */
  bool in_full_tile;
  bool has_no_loop; /* the nearest loop of the plan has one iteration, and is not written */
  LIST(gathering) gatherings;
  table *shared_counters; /* of the loops that threads share, by node */
} code_writer;

/* instance.c */

/* Writes the one instance of the statement that the loops round `leaf` are at. */
void write_instance(const code_writer *w, const plan_node *leaf);

/* Before and after a loop that regroups updates. */
void write_gathering_start(code_writer *w, const plan_node *loop);
void write_gathering_end(const code_writer *w, const plan_node *loop);

/* packing.c */

/* Fills the buffers of a PLAN_PACK. */
void write_packing(const code_writer *w, const plan_node *pack);

/* In the loop over a register block's rows, fetches what the next rows will need. */
void write_block_prefetches(const code_writer *w, const plan_node *rows, const plan_node *pack);

/* pieces.c: writes the loop over the pieces of a tile, and returns the place for one's code. */
ir_builder write_pieces(const ir_builder *at, const plan_node *rows, const plan_node *along,
                        ir_expr *has_work, ir_expr *irregular);

/* exclusive.c: whether the access may be marked `exclusive`, as ir.h has it. */
bool access_is_exclusive(const code_writer *w, const plan_node *leaf, const model_access *access);

/* interface.c: after the loops, stores the results and gives the function its parameters. */
void write_interface(const code_writer *w);

/* threads.c */

/* Gives the node's loop its plan for threads, if it has one. */
void write_sharing(const code_writer *w, const plan_node *node, ir_stmt *loop);

/* The size of tiles that cover `span` values, as far as threads have a say in it. */
ir_expr *write_shared_tile_size(const code_writer *w, const plan_node *tile, ir_expr *span);

/* These write nothing unless some wavefront has that node for its pace. */
void write_pace(const code_writer *w, const plan_node *pace, ir_builtin what, ir_expr *number);
void write_stage_start(const code_writer *w, const plan_node *stages, int stage);

/* loops.c */

ir_expr *writer_amount(const code_writer *w, plan_amount amount);
ir_expr *writer_tile_size(const code_writer *w, const plan_node *tile);

#endif

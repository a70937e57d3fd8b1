/* Where a finished plan puts a statement, and what it has to beat there. Shared by the files of
   this folder only. */
#ifndef PASSES_SCHEDULE_PLACEMENT_H
#define PASSES_SCHEDULE_PLACEMENT_H

#include "passes/schedule/planner.h"

typedef enum {
  RIVAL_SCALAR,
  RIVAL_VECTORS,  /* along the loop that the plan vectorises */
  RIVAL_UNROLLED, /* the same, round inner loops that it unrolls and shares the loads of */
  RIVAL_BETTER,   /* with instructions or library calls that we do not use */
} rival_code;

/* The loops round a statement that decide its cost. */
typedef struct {
  const model_statement *statement;
  int innermost;
  int vector;
  int jammed;
  dimension_set inside; /* the vector loop */
  bool in_full_tile;
  bool is_packed;
  bool on_diagonals;
  bool regrouped;
  ir_expr *tiled_if; /* if it has tiles that only large data get */
  rival_code rival;
} placement;

typedef LIST(placement) placement_list;

/* gain.c */

/* Of the deepest statements; in full tiles, if they have those. */
placement_list deepest_placements(loop_model *model, plan_node *plan);

bool placement_gains(const placement *where);

/* Whether each iteration along d waits for the one before it. Integers are too quick for that. */
bool statement_is_chained(const model_statement *statement, int d);

/* rival.c: the code that GCC is likely to make of the statement as it is written. */
rival_code rival_of(loop_model *model, const placement *where);

/* Whether GCC sums products of narrow integers along the innermost loop, two in one step. */
bool rival_has_dot_product(const loop_model *model, const model_statement *statement);

#endif

/* A loop that walks along a row in each lane, and reads what it has stored a little earlier. */
#ifndef PASSES_VECTOR_RECURRENCE_H
#define PASSES_VECTOR_RECURRENCE_H

#include "passes/vector/lanes.h"

/* The items that each step stores, one in each lane. */
typedef struct {
  const ir_stmt *store;
  int depth;       /* the most steps back that a load reaches */
  bool is_updated; /* a step also loads its own item */
} stored_row;

typedef struct {
  vectoriser *v;
  ir_var *lane;
  ir_var *step;
  const ir_block *body;
  LIST(stored_row) rows;
  table sources; /* of the loads that read those */
  int run;       /* the steps whose items are transposed together */
  int depth;
} recurrence;

typedef enum {
  RECURRENCE_ALONG_ROWS,
  /* Lanes count from 0, and may read what the lanes before them stored at earlier steps. */
  RECURRENCE_ON_DIAGONALS,
  /* One lane, and runs of one step. */
  RECURRENCE_IN_SCALARS
} recurrence_kind;

/* For the straight body of a loop over `step`. Returns false if no row is read. */
bool recurrence_find(vectoriser *v, ir_var *lane, ir_var *step, const ir_block *body,
                     recurrence_kind kind, recurrence *found);

/* Runs a positive multiple of `run` steps, after at least `depth` have run. Recent results stay in
   variables, and each run stores its own at its end. */
void recurrence_put_steps(const recurrence *r, const ir_builder *at, ir_expr *from, ir_expr *to);

#endif

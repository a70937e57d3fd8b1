/* A region in normal form: counted loops round statements, with no variables but the counters.
   Branches have become guards and selects, induction variables closed forms, and whatever else
   lives from one statement to the next has a place in memory. */
#ifndef PASSES_NEST_NEST_H
#define PASSES_NEST_NEST_H

#include "passes/algebra/interval.h"
#include "passes/pipeline/job.h"
#include "passes/support/text.h"

enum {
  NEST_MAX_DEPTH = 10,
  NEST_MAX_STATEMENTS = 64
};

typedef struct nest_item nest_item;
typedef LIST(nest_item *) nest_items;

/* `counter` runs from `lower` to below `upper` in steps of 1. */
typedef struct nest_loop nest_loop;
struct nest_loop {
  ir_var *counter;
  ir_expr *lower;
  ir_expr *upper;
  nest_loop *parent;
  int depth; /* 1 for an outermost loop */
  nest_items body;
  ir_location location;
};

typedef enum {
  ITEM_LOAD,   /* `value` is the variable that receives it */
  ITEM_CALL,   /* the same, for `call` */
  ITEM_STORE,  /* of `value` */
  ITEM_EFFECT, /* `value` comes from a call that may set errno, which must not be dropped */
  ITEM_ASSUME, /* that `value` lies in `range`: the run-time guard must see to it */
  ITEM_LOOP,
} nest_item_kind;

/* One step of the region, done in each iteration of `parent` where `guard` holds. */
struct nest_item {
  nest_item_kind kind;
  ir_location location;
  nest_loop *parent;
  ir_expr *guard;
  ir_expr *address;
  ir_expr *value;
  ir_expr *call;
  interval range;
  /* A load whose value matters only where no store since the last loop has touched its place. */
  bool sees_no_store;
  bool is_rare; /* a store that few iterations make, and that may as well compute its value again */
  nest_loop *loop;
  /* If set, an ITEM_ASSUME is a request: that `value` holds, and this is why it may not; or for
     `value` bytes at `scratch`, and this is their name. */
  const char *request;
  ir_var *scratch;
};

/* Reads all that its actions need, and then does them in order. */
typedef struct {
  nest_loop *parent;
  nest_items actions; /* stores and effects, with IR_LOAD in their expressions */
  ir_location location;
} nest_statement;

/* Memory of the region's own, fresh in each iteration of `scope`. */
typedef struct {
  ir_var *storage;
  const ir_var *origin; /* the variable that it stands for, if any */
  nest_loop *scope;
  bool is_carried; /* a loop loads it as an iteration starts, and stores it as that ends */

} nest_local;

/* A place at a fixed address that bounds or addresses depend on. It is read once, into `value`,
   before the loops, so the guard must show that they do not write it. */
typedef struct {
  ir_expr *address;
  ir_var *value;
  nest_items loads; /* the original's: one must be certain to happen, or ours could fault */
  /* The region assigns it as if it were `variable`, and stores that at the end if `assigned`. */
  ir_var *variable;
  ir_var *assigned;
} nest_cell;

typedef LIST(nest_cell *) cell_list;

/* What a by-reference parameter or a cell's variable is left with: an expression of parameters,
   or a load from a local. */
typedef struct {
  ir_var *var;
  ir_expr *value;
} nest_result;

typedef struct {
  pipeline_job *job;
  ir_context *ir;
  nest_items body;
  LIST(nest_statement *) statements; /* in the order of the text */
  nest_items assumptions;
  nest_items requests;
  cell_list cells; /* each after those that its address needs */
  LIST(nest_result) results;
  table roles;     /* of variables: see facts.h */
  table facts;     /* of expressions */
  table intervals; /* of expressions */
} loop_nest;

/* Returns null after a refusal. */
loop_nest *nest_normalise(pipeline_job *job);

void nest_print(text *out, const loop_nest *nest);

/* 0 for no loop. */
int nest_depth(const nest_loop *loop);

/* The loop round `loop`, or itself, that has this depth. */
nest_loop *nest_ancestor(nest_loop *loop, int depth);

/* The number of loops that enclose both. */
int nest_common_depth(nest_loop *a, nest_loop *b);

#endif

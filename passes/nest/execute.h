/* Symbolic execution of a region: each variable's value is kept as an expression, and what
   touches memory is recorded as an item. Shared by the files of this folder only. */
#ifndef PASSES_NEST_EXECUTE_H
#define PASSES_NEST_EXECUTE_H

#include "passes/ir/walk.h"
#include "passes/nest/nest.h"

typedef struct {
  ir_var *var;
  ir_expr *value; /* null if it has none */
} binding;

typedef LIST(binding) binding_list;

typedef struct {
  loop_nest *nest;
  ir_context *ir;
  table values;       /* of variables */
  binding_list trail; /* the value that each assignment replaced, so that it can be undone */
  nest_loop *loop;
  ir_expr *guard;
  ir_location location;
  const char *assigned_name; /* for what the current statement loads */
  cell_list promoted;        /* from an earlier round: those that are to be treated as variables */
  int steps;
} executor;

/* Fills the nest's body and results. */
void execute_region(executor *run);

void execute_block(executor *run, const ir_block *block);
ir_expr *execute_expr(executor *run, ir_expr *e);

ir_expr *execute_value(const executor *run, const ir_var *var);
void execute_assign(executor *run, ir_var *var, ir_expr *value);

/* Undoes the assignments made since the trail had `mark` entries, and returns their values. */
binding_list execute_undo(executor *run, int mark);

/* The items of the loop being executed, or of the region. */
nest_items *execute_items(executor *run);

/* An item at the current place. It is not yet in any list. */
nest_item execute_place(const executor *run);

nest_item *execute_add(executor *run, nest_item_kind kind, ir_expr *address, ir_expr *value);
ir_expr *execute_load(executor *run, const char *name, ir_type type, ir_expr *address);

/* The type that a value has in a local: a truth value takes a byte. */
ir_type nest_stored_type(ir_type type);

/* Returns the address of a new local. */
ir_expr *nest_new_local(loop_nest *nest, const char *name, int64_t bytes, nest_loop *scope);

/* Every item at any depth, loops before their bodies. */
nest_items nest_all_items(const loop_nest *nest, const nest_items *items);

void nest_rewrite_items(const loop_nest *nest, ir_rewriter *rewriter, const nest_items *items);

/* loops.c: executes an IR_FOR or an IR_LOOP. */
void execute_loop(executor *run, const ir_stmt *statement);

/* requests.c */

bool is_request(const ir_callee *callee);
ir_expr *execute_request(executor *run, const ir_expr *call);

/* Adds the request, once its value has its final form, to the nest's. */
void request_keep(loop_nest *nest, nest_item *request);

/* cells.c */

/* Replaces loads from fixed addresses by the values of cells. */
ir_expr *cells_settle(loop_nest *nest, ir_expr *e);

nest_cell *cells_find(const loop_nest *nest, const ir_expr *address, ir_type type);

/* Makes a variable of each promoted cell. */
void cells_promote(executor *run);

/* Promotes the cells that the region stores to; returns whether any is new. */
bool cells_find_stored(executor *run);

/* Gives each cell its loads, and replaces those by its value. */
void cells_gather_loads(loop_nest *nest);

/* addresses.c */

/* Makes cells of what addresses, bounds and assumptions load from fixed places. */
void addresses_settle(loop_nest *nest);

/* Brings those into canonical form. */
void addresses_resolve(loop_nest *nest);

/* speculate.c: weakens the guards of loads that cannot fault without them. */
void speculate_loads(loop_nest *nest, const nest_items *items);

/* forward.c */

bool items_may_overlap(loop_nest *nest, const nest_item *a, const nest_item *b);

/* Whether none of the stores can touch the load's array, anywhere. */
bool load_is_never_stored(loop_nest *nest, const nest_item *load, const nest_items *stores);

/* Hands stored values to the loads that follow, and merges stores to one place. */
void forward_stores(loop_nest *nest);

/* delays.c: replaces locals that only hold what the last iteration read. */
void delays_unfold(loop_nest *nest);

/* prune.c: drops the items and loops that nothing needs. */
void prune_items(loop_nest *nest);

/* last.c: limits the stores to a local that its loops never read to their last iteration. */
void keep_last_stores(loop_nest *nest);

/* statements.c: groups the items into the nest's statements. */
void statements_form(loop_nest *nest);

#endif

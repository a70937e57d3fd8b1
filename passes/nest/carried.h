/* The variables that one iteration of a loop hands to the next. Each becomes a closed form in the
   number of iterations done, or else a local in memory. */
#ifndef PASSES_NEST_CARRIED_H
#define PASSES_NEST_CARRIED_H

#include "passes/nest/execute.h"

typedef struct {
  ir_var *var;
  ir_expr *first;    /* before the loop */
  ir_expr *symbol;   /* stands for it at the start of an iteration */
  ir_expr *next;     /* at the end of that iteration */
  ir_expr *closed;   /* at the start of iteration `trip`; null if there is no such form */
  ir_expr *step;     /* if it is `first + trip * step` */
  bool no_wrap;      /* the source promises that those steps do not wrap */
  ir_expr *promised; /* the same as `closed` but known not to wrap, in iterations that run */
  ir_expr *local;    /* its address, once it is in memory */
  ir_expr *raised;   /* if set, the only value that it is given; the local says whether it was */
} carried_value;

typedef struct {
  LIST(carried_value) values;
  ir_expr *trip; /* counts iterations from 0; older than every variable that the loop makes */
} carried_set;

/* Finds the variables that `body` assigns and that have a value, and binds each to its symbol. */
carried_set carried_begin(executor *run, const ir_block *body, ir_expr *trip);

/* Notes the values at the end of the iteration, and finds the closed forms. */
void carried_solve(executor *run, carried_set *set);

/* rings.c: the closed form of a position that steps by one and wraps round at a fixed length, or
   null. `next` is its value after a step. */
ir_expr *as_ring_position(executor *run, const carried_set *set, carried_value *value,
                          ir_expr *next);

/* A rewrite from symbols to closed forms. */
ir_rewriter carried_closed_forms(const executor *run, const carried_set *set);

/* Whether `e` is the same in every iteration. */
bool carried_is_invariant(const executor *run, const carried_set *set, const ir_expr *e);

/* Moves what has no closed form into locals, and gives it the loaded value as its form. Call it
   outside `loop`, before that is added to the items. */
void carried_spill(executor *run, carried_set *set, nest_loop *loop);

/* Loads a value that was spilled. */
ir_expr *carried_reload(executor *run, const carried_value *value);

/* A value that is kept in a local of its own: stores it at the current place, or loads it. */
ir_expr *carried_new_local(executor *run, const ir_var *var, nest_loop *scope);
void carried_store(executor *run, ir_expr *local, ir_expr *value);
ir_expr *carried_load(executor *run, ir_expr *local, const ir_var *var);

#endif

/* The reductions of one vector loop. For floats, iteration n, counting from the loop's lower bound,
   goes to partial result n % count. Those lie in a ring in memory, and in registers while a loop's
   vectors have exactly that many lanes. Integers, whose grouping does not matter, have one vector
   of partial results, and more while a loop has more lanes. */
#ifndef PASSES_VECTOR_REDUCE_H
#define PASSES_VECTOR_REDUCE_H

#include "passes/vector/stages.h"

typedef struct {
  ir_var *result;
  ir_op op;
  int count;       /* a power of two */
  ir_var *ring;    /* with room for twice as many */
  ir_expr *window; /* the address of the partial result for iteration `origin` */
  ir_var *total;   /* for integers, in place of the ring */
  ir_var *held;    /* the vector that the current loop folds into, if it has its own */
} reduction;

typedef struct {
  vectoriser *v;
  LIST(reduction) all;
  ir_expr *lower;
  ir_expr *origin;
} reduction_set;

/* Returns false if they can only run in order, on any machine. */
bool reductions_find(vectoriser *v, const ir_stmt *loop, reduction_set *set);

/* The most lanes that floats may be reduced in at once; 0 if there is no limit. */
int reductions_max_lanes(const reduction_set *set);

/* The bytes of registers that holding the partial results of floats takes. */
int reductions_float_bytes(const reduction_set *set);

/* Sets up the partial results. Integers get `lanes` of them. */
void reductions_put_start(reduction_set *set, const ir_builder *at, int lanes);
void reductions_put_finish(reduction_set *set, const ir_builder *at);

/* Between these two, vectors may start at iteration `origin` and follow on from there. */
void reductions_put_turn(reduction_set *set, const ir_builder *at, ir_expr *origin);
void reductions_put_turn_back(reduction_set *set, const ir_builder *at);

/* Round a loop with that many lanes, to keep what partial results it can in registers. */
void reductions_put_hold(reduction_set *set, const ir_builder *at, int lanes);
void reductions_put_release(reduction_set *set, const ir_builder *at);

/* Folds in the values of the iterations from `first` on, where `guard` holds. */
void reductions_put_step(reduction_set *set, const ir_builder *at, ir_var *result, ir_expr *first,
                         ir_expr *values, ir_expr *guard);

/* A copy of the scalar body that folds into the partial results. */
ir_block reductions_in_scalars(reduction_set *set, ir_var *counter, const ir_block *body);

#endif

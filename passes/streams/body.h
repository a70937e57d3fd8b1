/* A kernel's body, made ready to be put into a loop: its loops over neighbours and items are
   unrolled, and the pieces of its elements have become variables. */
#ifndef PASSES_STREAMS_BODY_H
#define PASSES_STREAMS_BODY_H

#include "passes/ir/build.h"

/* A piece of memory that the element function reaches through a slot, at a constant offset. */
typedef struct {
  int slot;
  int64_t offset;
  ir_type type;
  ir_var *before;     /* stands for what it held when the body began */
  bool is_read;       /* whether that is used */
  ir_expr *after;     /* what the body leaves in it; null if it is never assigned */
  ir_expr *is_stored; /* where it must be left alone unless this holds; else null */
} body_cell;

/* What the body reads through a plain pointer. */
typedef struct {
  ir_expr *pointer;
  ir_expr *start; /* in bytes from the pointer, of invariants alone; both null if not known */
  ir_expr *end;
} body_reach;

typedef struct {
  ir_block once; /* see body_hoist */
  ir_block code;
  LIST(body_cell) cells;
  LIST(body_reach) reaches;
  bool reads_anywhere; /* through a pointer that it has loaded, or in a call */
  int cost;            /* roughly, in operations */
} kernel_body;

/* Returns the constant of `type` at `offset` from `address`, or null. */
typedef ir_expr *constant_reader(ir_context *ir, const ir_expr *address, int64_t offset,
                                 ir_type type);

/* `code` is the element function's body. `slots` are its variables that point to elements, with a
   null for each parameter that does not. Any other variable that it never assigns is invariant.
   Returns null, and says why in `obstacle`, if a slot is not used at constant offsets alone.
   With `exact_stores`, a cell is not stored where the body does not assign it. */
kernel_body *body_prepare(ir_context *ir, const ir_block *code, const ir_var_list *slots,
                          constant_reader *read_constant, bool exact_stores, const char **obstacle);

/* The same body, with the calls and loops that are alike for all elements moved to `once`. That
   must run first, and only if there is an element. */
const kernel_body *body_hoist(ir_context *ir, const kernel_body *original);

#endif

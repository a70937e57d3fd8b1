/* Writes the firings of stages in the loop language. For this folder only. */
#ifndef PASSES_NODES_WRITER_H
#define PASSES_NODES_WRITER_H

#include "passes/nodes/loops.h"

/* A delay of up to this many tokens in a feedback loop stays in registers. */
enum {
  MAX_CARRIED = 4
};

/* The newest tokens of a queue that its own loop reads: [0] is this firing's. */
typedef struct {
  const queue *of;
  ir_expr *pointer;
  ir_var *carried[MAX_CARRIED + 1];
  int depth; /* the oldest that is carried, or -1 */
} written_queue;

/* An array token that a function is given the address of. */
typedef struct {
  ir_var *address; /* assigned in each firing */
  ir_expr *first;  /* the address of firing 0's */
  int64_t hop;
  token_type type;
  bool written;
} array_token;

typedef struct {
  ir_context *ir;
  const network *net;
  const loop_tools *tools; /* null for the plain form */
  region_refusal refusal;
  ir_builder outer; /* what is the same for all firings */
  ir_var *arguments;
  ir_expr **uniform_values; /* for each wire, once computed */
  ir_expr **uniform_addresses;
  LIST(written_queue) written;
  LIST(array_token) arrays;
  ir_expr *firing; /* its number */
} writer;

/* One stage's firing, with the address of each reader's token for firing 0. That is null for a
   reader of a queue that the same loop writes. */
typedef struct {
  const stage *s;
  ir_expr **pointers;
  const ir_builder *at;
} firing;

/* ---- firing.c */

/* Starts to fill FUNCTION, whose parameter `arguments` leads to the node's. */
void writer_start(writer *w, ir_function *function, ir_var *arguments);

ir_expr *writer_load_pointer(writer *w, ir_var *table, int64_t index, const char *name);
ir_expr *writer_token_at(writer *w, ir_expr *first, int64_t hop, int64_t offset);

/* The value or the address of a uniform wire. */
ir_expr *writer_uniform(writer *w, int of_wire, bool by_value);

void writer_move(const ir_builder *at, ir_expr *to, ir_expr *from, token_type type);
void writer_clear(const ir_builder *at, ir_expr *address, ir_expr *bytes);

/* How many firings ago a reader's token was written, if it can be carried; else -1. */
int writer_carried_distance(const view *reader);
written_queue *writer_find_queue(const writer *w, const queue *q);

/* Each queue of the stage must be in `written`. */
void writer_fire(writer *w, const firing *f);

/* ---- alike.c */

/* Makes variables, which are set before the loop, of the numbers and pointer offsets in which it
   may differ from its like. `streams` are the pointers to its tokens. */
void alike_lift_constants(writer *w, ir_stmt *loop, const ir_expr_list *streams);

/* The entry for all functions that are this one in all but names. It is added if it is new. */
library_entry *alike_find(const loop_tools *tools, const ir_function *function);

/* Whether there is no time to rebuild a new entry. */
bool alike_is_full(const loop_library *library);

/* ---- rows.c */

/* Scratch memory that holds the items of a tile of array tokens, one row for each position in a
   hop. */
typedef struct {
  array_token of;
  ir_expr *scratch;
  ir_type item;
  int64_t count; /* of rows */
  int64_t pitch; /* the bytes of one */
} token_rows;

typedef struct {
  int64_t tile; /* the firings that the rows hold */
  LIST(token_rows) arrays;
} row_plan;

/* Makes the loop find its strided arrays in rows, wherever that can gain. */
row_plan rows_rewrite(writer *w, ir_stmt *loop);

/* Moves the tokens of `count` firings, from firing `first` on, into their rows or out of them. */
void rows_move(writer *w, const ir_builder *at, const token_rows *rows, ir_expr *first,
               ir_expr *count);

#endif

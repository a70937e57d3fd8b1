/* One planned loop on its way into a function of its own. Shared by the files of this folder. */
#ifndef PASSES_THREADS_SHARED_LOOP_H
#define PASSES_THREADS_SHARED_LOOP_H

#include "passes/threads/threads.h"

/* A value that the loop's function takes, and its place in the team's record. */
typedef struct {
  ir_var *var; /* as the code round the loop knows it */
  int64_t offset;
} capture;

/* A variable that the loop folds into. The function takes it by reference. */
typedef struct {
  const ir_stmt *clause;
  int64_t offset;
  ir_var *log;        /* if its terms keep their order: where a piece lists them; null if alone */
  ir_function *flush; /* waits for the piece's turn, and folds the log in */
} fold;

typedef struct {
  ir_context *ir;
  ir_stmt *loop;
  LIST(capture) captures;
  LIST(fold) folds;
  int64_t record_bytes;
  /* It takes the bounds, the threads that inner loops may use, the member that runs it or null, the
     captures, and each fold's variable and log. */
  ir_function *body;
  ir_var *threads;
  ir_var *member;
} shared_loop;

/* What the caller leaves in the record for its members, after the team itself. */
enum {
  RECORD_LOWER,
  RECORD_UPPER,
  RECORD_PIECE_SPAN,
  RECORD_INNER_THREADS,
  RECORD_NUMBERS
};

/* body.c */

/* Makes the loop's function, in which inner planned loops are still to be outlined. */
shared_loop shared_loop_create(ir_context *ir, ir_stmt *loop);

/* `folds` has the address of each fold's variable and then its log. */
void shared_loop_put_call(const ir_builder *at, const shared_loop *s, ir_expr *const *leading,
                          ir_expr *const *captures, ir_expr *const *folds);

/* member.c */

ir_expr *record_number_address(ir_context *ir, ir_expr *record, int which);
void record_put(const ir_builder *at, ir_expr *address, ir_expr *value);

/* The function that each member of the team runs. */
ir_function *member_create(const shared_loop *s);

/* logs.c */

/* Gives the fold its log, and has the terms in `body` go there if that is not null. */
void log_terms(ir_context *ir, fold *f, ir_block *body);

/* Returns a new, empty log for `member`, whose terms are folded into what is at `total`. */
ir_expr *log_put_new(const ir_builder *at, const shared_loop *s, ir_expr *member, ir_expr *total);
void log_put_flush(const ir_builder *at, const fold *f, ir_expr *log);

#endif

/* What shared loops need at run time. It is written in the loop language and emitted once in each
   file, so that a program needs no library but libgomp.

   A team does a number of pieces, and any one member can do them all. A member has a record of its
   own, `self`. Each function here appends a call. */
#ifndef PASSES_THREADS_TEAM_H
#define PASSES_THREADS_TEAM_H

#include "passes/ir/build.h"

enum {
  TEAM_BYTES = 69 * 64,
  MEMBER_BYTES = 192
};

/* How many threads a team would get here. */
ir_expr *team_put_size(const ir_builder *at);

/* Has `threads` of them, or fewer, call `member(team)`. If `in_turn`, pieces start and end in
   order, and may wait for each other. */
void team_put_run(const ir_builder *at, ir_expr *team, ir_function *member, ir_expr *pieces,
                  ir_expr *threads, bool in_turn);

/* Comes before a member reads anything that the caller wrote. */
void team_put_arrival(const ir_builder *at, ir_expr *team);

/* Takes on the caller's floating-point modes. Returns whether this member takes part: if so it has
   `bytes` of its own at `team_memory`, which is null for the caller, and must leave at the end. */
ir_expr *team_put_join(const ir_builder *at, ir_expr *team, ir_expr *self, ir_expr *bytes);
ir_expr *team_memory(ir_context *ir, ir_expr *self);
void team_put_leave(const ir_builder *at, ir_expr *self);

/* Ends the member's piece. Returns the next one, or a negative number. */
ir_expr *team_put_claim(const ir_builder *at, ir_expr *self);

/* As IR_BUILTIN_AWAIT and IR_BUILTIN_PASS, for pieces. */
void team_put_await(const ir_builder *at, ir_expr *self, ir_expr *number);
void team_put_pass(const ir_builder *at, ir_expr *self, ir_expr *number);

/* Waits until all earlier pieces have ended. */
void team_put_await_turn(const ir_builder *at, ir_expr *self);

#endif

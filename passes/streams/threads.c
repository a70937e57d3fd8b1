/* Lets threads share the outer loops of a chain's nest. Elements do not depend on each other, so
   only the rings, the partial results and the totals need a word. */
#include "passes/threads/threads.h"
#include "passes/model/reductions.h"
#include "passes/streams/writer.h"

enum {
  MOST_NESTED = 2,
  /* Each band of rows fills its rings afresh, so it is this many times as high as they reach. */
  BAND_FACTOR = 24,
  LEAST_BAND = 48
};

static bool may_share(const chain_writer *w) {
  return w->has_threads && w->spools.count == 0;
}

void plan_bands(chain_writer *w) {
  if (!may_share(w) || w->plan->phases.count < 2 || w->main->rank < 2)
    return;
  w->tile[0] = LEAST_BAND;
  list_each (p, w->plan->phases)
    if (BAND_FACTOR * border_of(w, &p->range, 0) > w->tile[0])
      w->tile[0] = BAND_FACTOR * border_of(w, &p->range, 0);
}

static void add_total(const chain_writer *w, ir_stmt *loop, const total *t) {
  ir_op op = fold_operation(t->fold);
  if (w->groups)
    threads_add_clause(w->ir, loop, (ir_stmt){.kind = IR_DECLARE, .var = t->lanes});
  if (!port_of(t)->per_row && !(t->log && t->type.kind == IR_FLOAT))
    threads_add_clause(w->ir, loop,
                       (ir_stmt){.kind = t->type.kind == IR_FLOAT ? IR_ASSIGN : IR_REDUCE,
                                 .var = t->total,
                                 .reduce_op = op,
                                 .value = reduction_identity(w->ir, op, t->type)});
}

static bool is_few(ir_context *ir, const ir_stmt *loop) {
  const ir_expr *span = ir_sub(ir, loop->upper, loop->lower);
  return span->op == IR_CONSTANT && span->integer <= loop->step;
}

void share_loops(chain_writer *w) {
  int shared = 0;
  list_each (each, w->independent_loops) {
    ir_stmt *loop = *each;
    if (!may_share(w) || shared == MOST_NESTED || is_few(w->ir, loop))
      continue;
    shared++;
    loop->plan.threads = IR_SHARED;
    if (w->rings.count > 0)
      threads_add_clause(
          w->ir, loop,
          (ir_stmt){.kind = IR_DECLARE, .var = w->ring_memory, .value = w->ring_bytes});
    list_each (t, w->totals)
      add_total(w, loop, t);
    if (w->greatest_offset)
      threads_add_clause(w->ir, loop,
                         (ir_stmt){.kind = IR_REDUCE,
                                   .var = w->greatest_offset,
                                   .reduce_op = IR_MAX,
                                   .value = ir_integer(w->ir, w->greatest_offset->type, 0)});
  }
}

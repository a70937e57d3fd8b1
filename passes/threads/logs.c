/* Terms that must be folded in order, as the runs of a kernel's sum must. A piece lists its terms,
   and folds them in when all earlier pieces have ended: at its own end, or when the list is full.
 */
#include "passes/threads/shared_loop.h"
#include "passes/threads/team.h"

/* A log, in bytes. */
enum {
  LOG_NEXT = 0,
  LOG_END = 8,
  LOG_MEMBER = 16,
  LOG_TOTAL = 24,
  LOG_TERMS = 32,
  BYTES_OF_ALL_LOGS = 32 << 10
};

static ir_expr *pointer_at(ir_context *ir, ir_expr *log, int64_t field) {
  return ir_load(ir, ir_pointer(ir), ir_offset(ir, log, field));
}

static ir_function *new_flush(ir_context *ir, const ir_stmt *clause) {
  ir_type type = clause->var->type;
  ir_function *flush = ir_new_function(ir, "fold_in_order", ir_void(), clause->location);
  ir_expr *log = ir_use(ir, ir_add_parameter(ir, flush, "log", ir_pointer(ir)));
  ir_expr *terms = ir_offset(ir, log, LOG_TERMS);
  ir_builder at = ir_build_function(ir, flush);
  team_put_await_turn(&at, pointer_at(ir, log, LOG_MEMBER));
  ir_expr *total = ir_put_let(&at, "total", ir_load(ir, type, pointer_at(ir, log, LOG_TOTAL)));
  ir_stmt *loop =
      ir_put_for(&at, "term", ir_number(ir, 0), ir_sub(ir, pointer_at(ir, log, LOG_NEXT), terms));
  loop->step = ir_type_bytes(type);
  ir_builder each = ir_build_body(&at, loop);
  ir_expr *term = ir_load(ir, type, ir_add(ir, terms, ir_use(ir, loop->var)));
  ir_put_assign(&each, total->var, ir_binary(ir, clause->reduce_op, total, term));
  ir_put_store(&at, pointer_at(ir, log, LOG_TOTAL), total);
  ir_put_store(&at, ir_offset(ir, log, LOG_NEXT), terms);
  return flush;
}

void log_put_flush(const ir_builder *at, const fold *f, ir_expr *log) {
  ir_put_eval(at, ir_call(at->ir, ir_void(), ir_callee_of_function(at->ir, f->flush), 1, &log));
}

static void put_entry(const ir_builder *at, const fold *f, ir_expr *term) {
  ir_context *ir = at->ir;
  ir_expr *log = ir_use(ir, f->log);
  ir_expr *place = ir_put_let(at, "place", pointer_at(ir, log, LOG_NEXT));
  ir_expr *next = ir_offset(ir, place, ir_type_bytes(term->type));
  ir_put_store(at, place, term);
  ir_put_store(at, ir_offset(ir, log, LOG_NEXT), next);
  ir_builder full = ir_build_body(at, ir_put_if(at, ir_eq(ir, next, pointer_at(ir, log, LOG_END))));
  log_put_flush(&full, f, log);
}

static void divert_terms(ir_context *ir, const fold *f, const ir_block *block) {
  list_each (each, *block) {
    ir_stmt *statement = *each;
    if (statement->kind != IR_ASSIGN || statement->var != f->clause->var) {
      divert_terms(ir, f, &statement->body);
      if (statement->kind == IR_IF)
        divert_terms(ir, f, &statement->otherwise);
      continue;
    }
    ir_stmt *direct = arena_copy(ir_arena(ir), statement, sizeof *statement);
    ir_expr *const *sides = direct->value->operands;
    *statement = (ir_stmt){.kind = IR_IF,
                           .location = direct->location,
                           .value = ir_convert(ir, ir_bool(), ir_use(ir, f->log))};
    list_push(ir_arena(ir), statement->otherwise, direct);
    put_entry(&(ir_builder){ir, &statement->body, direct->location}, f,
              sides[sides[0]->var == direct->var]);
  }
}

void log_terms(ir_context *ir, fold *f, ir_block *body) {
  f->log = ir_new_var(ir, "log", ir_pointer(ir));
  f->flush = new_flush(ir, f->clause);
  divert_terms(ir, f, body);
}

ir_expr *log_put_new(const ir_builder *at, const shared_loop *s, ir_expr *member, ir_expr *total) {
  ir_context *ir = at->ir;
  int64_t bytes = LOG_TERMS + BYTES_OF_ALL_LOGS / s->folds.count / LOG_TERMS * LOG_TERMS;
  ir_expr *log = ir_use(ir, ir_new_storage(ir, "log", bytes));
  ir_put_store(at, ir_offset(ir, log, LOG_NEXT), ir_offset(ir, log, LOG_TERMS));
  ir_put_store(at, ir_offset(ir, log, LOG_END), ir_offset(ir, log, bytes));
  ir_put_store(at, ir_offset(ir, log, LOG_MEMBER), member);
  ir_put_store(at, ir_offset(ir, log, LOG_TOTAL), total);
  return log;
}

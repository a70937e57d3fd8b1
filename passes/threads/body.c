/* Turns a planned loop into a function over a part of its range. */
#include "passes/threads/shared_loop.h"
#include "passes/threads/team.h"

enum {
  RECORD_ALIGNMENT = 16,
  LEADING_PARAMETERS = 4
};

static int64_t place_in_record(shared_loop *s, ir_type type) {
  int64_t offset = s->record_bytes;
  s->record_bytes += (ir_type_bytes(type) / RECORD_ALIGNMENT + 1) * RECORD_ALIGNMENT;
  return offset;
}

/* Has the loop's own waits go through its member, and do nothing without one. */
static void route_paces(const shared_loop *s, const ir_block *body) {
  ir_context *ir = s->ir;
  ir_expr *member = ir_use(ir, s->member);
  ir_block all = ir_all_stmts(ir, body);
  list_each (each, all) {
    ir_stmt *statement = *each;
    const ir_expr *call = statement->kind == IR_EVAL ? statement->value : NULL;
    ir_builtin what = call && call->op == IR_CALL ? call->callee->builtin : IR_BUILTIN_NONE;
    if ((what != IR_BUILTIN_AWAIT && what != IR_BUILTIN_PASS) ||
        call->operands[0]->var != s->loop->var)
      continue;
    statement->kind = IR_IF;
    statement->value = ir_convert(ir, ir_bool(), member);
    ir_builder at = {ir, &statement->body, statement->location};
    (what == IR_BUILTIN_AWAIT ? team_put_await : team_put_pass)(&at, member, call->operands[1]);
  }
}

/* What the loop reads and does not assign. Memory that it only declares is still the caller's. */
static void find_captures(shared_loop *s) {
  ir_context *ir = s->ir;
  table is_own = table_create(ir_arena(ir));
  ir_stmt whole = {.kind = IR_LOOP, .body = s->loop->body, .otherwise = s->loop->otherwise};
  ir_block block = {(ir_stmt *[]){&whole}, 1, 1};
  ir_block all = ir_all_stmts(ir, &block);
  list_each (statement, all) {
    const ir_var *var = (*statement)->var;
    if (var && ((*statement)->kind != IR_DECLARE || var->storage_bytes > 0))
      table_put(&is_own, var, var);
  }
  table_put(&is_own, s->loop->var, s);
  table_put(&is_own, s->member, s);
  list_each (f, s->folds)
    if (f->log)
      table_put(&is_own, f->log, s);
  ir_expr_list parts = ir_block_parts(ir, &block);
  list_each (part, parts) {
    ir_var *var = (*part)->op == IR_VARIABLE ? (*part)->var : NULL;
    if (var && !table_get(&is_own, var))
      list_push(ir_arena(ir), s->captures, (capture){var, place_in_record(s, var->type)});
  }
}

static void add_parameters(shared_loop *s, ir_rewriter *own) {
  ir_context *ir = s->ir;
  arena *memory = ir_arena(ir);
  list_push(memory, s->body->parameters, s->threads);
  list_push(memory, s->body->parameters, s->member);
  list_each (c, s->captures) {
    if (c->var->storage_bytes == 0 && !c->var->by_reference)
      list_push(memory, s->body->parameters, c->var);
    else
      ir_rewriter_bind(own, c->var,
                       ir_use(ir, ir_add_parameter(ir, s->body, c->var->name, c->var->type)));
  }
  list_each (f, s->folds) {
    ir_var *var = f->clause->var;
    ir_var *parameter = ir_add_parameter(ir, s->body, var->name, var->type);
    parameter->by_reference = true;
    ir_rewriter_bind(own, var, ir_use(ir, parameter));
    if (f->log)
      list_push(memory, s->body->parameters, f->log);
  }
}

shared_loop shared_loop_create(ir_context *ir, ir_stmt *loop) {
  shared_loop s = {.ir = ir,
                   .loop = loop,
                   .record_bytes = TEAM_BYTES + RECORD_NUMBERS * sizeof(int64_t),
                   .body = ir_new_function(ir, "part_of_loop", ir_void(), loop->location),
                   .threads = ir_new_var(ir, "threads", ir_index()),
                   .member = ir_new_var(ir, "member", ir_pointer(ir))};
  route_paces(&s, &loop->body);
  list_each (clause, loop->otherwise) {
    if ((*clause)->kind == IR_DECLARE)
      continue;
    fold f = {.clause = *clause, .offset = place_in_record(&s, (*clause)->var->type)};
    if ((*clause)->kind == IR_ASSIGN)
      log_terms(ir, &f, &loop->body);
    list_push(ir_arena(ir), s.folds, f);
  }
  find_captures(&s);

  ir_builder at = ir_build_function(ir, s.body);
  ir_stmt *part = ir_put(&at, IR_FOR);
  *part = *loop;
  part->lower = ir_use(ir, ir_add_parameter(ir, s.body, "from", ir_index()));
  part->upper = ir_use(ir, ir_add_parameter(ir, s.body, "to", ir_index()));
  part->plan.threads = IR_ALONE;
  part->otherwise = (ir_block){0};
  ir_rewriter own = ir_rewriter_create(ir);
  add_parameters(&s, &own);
  part->body = ir_rewrite_block(&own, &loop->body);
  return s;
}

void shared_loop_put_call(const ir_builder *at, const shared_loop *s, ir_expr *const *leading,
                          ir_expr *const *captures, ir_expr *const *folds) {
  ir_context *ir = s->ir;
  ir_expr_list arguments = {0};
  for (int i = 0; i < LEADING_PARAMETERS; i++)
    list_push(ir_arena(ir), arguments, leading[i]);
  for (int i = 0; i < s->captures.count; i++)
    list_push(ir_arena(ir), arguments, captures[i]);
  list_each (f, s->folds) {
    list_push(ir_arena(ir), arguments, folds[0]);
    if (f->log)
      list_push(ir_arena(ir), arguments, folds[1]);
    folds += 2;
  }
  ir_put_eval(at, ir_call(ir, ir_void(), ir_callee_of_function(ir, s->body), arguments.count,
                          arguments.items));
}

/* Searches and rewrites. */
#include "passes/ir/walk.h"

#include "passes/ir/build.h"

void ir_collect(ir_expr *e, table *seen, ir_expr_list *order) {
  if (!e || table_get(seen, e))
    return;
  table_put(seen, e, e);
  ir_collect(e->guard, seen, order);
  for (int i = 0; i < e->operand_count; i++)
    ir_collect(e->operands[i], seen, order);
  list_push(seen->memory, *order, e);
}

ir_expr_list ir_parts(ir_context *ir, ir_expr *e) {
  table seen = table_create(ir_arena(ir));
  ir_expr_list order = {0};
  ir_collect(e, &seen, &order);
  return order;
}

/* Searches are frequent, so they use an arena of their own rather than fill the context's. */
static bool has_part(ir_expr *e, ir_op op, const ir_var *var) {
  arena *scratch = arena_create();
  table seen = table_create(scratch);
  ir_expr_list parts = {0};
  ir_collect(e, &seen, &parts);
  bool found = false;
  list_each (part, parts)
    found |= (*part)->op == op && (!var || (*part)->var == var);
  arena_destroy(scratch);
  return found;
}

bool ir_mentions(ir_expr *e, const ir_var *var) {
  return has_part(e, IR_VARIABLE, var);
}

bool ir_contains_op(ir_expr *e, ir_op op) {
  return has_part(e, op, NULL);
}

ir_rewriter ir_rewriter_create(ir_context *ir) {
  return (ir_rewriter){.ir = ir, .done = table_create(ir_arena(ir))};
}

void ir_rewriter_bind(ir_rewriter *rewriter, ir_var *var, ir_expr *value) {
  table_put(&rewriter->done, ir_use(rewriter->ir, var), value);
}

static ir_expr *rewrite_operands(ir_rewriter *rewriter, ir_expr *e) {
  enum {
    USUAL_OPERANDS = 3
  };
  ir_expr *usual[USUAL_OPERANDS];
  ir_expr model = *e;
  model.operands = e->operand_count <= USUAL_OPERANDS
                       ? usual
                       : arena_array(ir_arena(rewriter->ir), ir_expr *, e->operand_count);
  model.guard = ir_rewrite(rewriter, e->guard);
  bool changed = model.guard != e->guard;
  for (int i = 0; i < e->operand_count; i++) {
    model.operands[i] = ir_rewrite(rewriter, e->operands[i]);
    changed |= model.operands[i] != e->operands[i];
  }
  return changed ? ir_make(rewriter->ir, &model) : e;
}

ir_expr *ir_rewrite(ir_rewriter *rewriter, ir_expr *e) {
  if (!e)
    return NULL;
  ir_expr *result = table_get(&rewriter->done, e);
  if (result)
    return result;
  result = rewrite_operands(rewriter, e);
  if (rewriter->visit)
    result = rewriter->visit(rewriter->data, result);
  table_put(&rewriter->done, e, result);
  return result;
}

ir_expr *ir_substitute(ir_context *ir, ir_expr *e, ir_var *var, ir_expr *value) {
  ir_rewriter rewriter = ir_rewriter_create(ir);
  ir_rewriter_bind(&rewriter, var, value);
  return ir_rewrite(&rewriter, e);
}

static ir_stmt *rewrite_stmt(ir_rewriter *rewriter, const ir_stmt *statement) {
  ir_stmt *copy = arena_copy(ir_arena(rewriter->ir), statement, sizeof(ir_stmt));
  ir_expr *renamed = copy->var ? table_get(&rewriter->done, ir_use(rewriter->ir, copy->var)) : NULL;
  if (renamed && renamed->op == IR_VARIABLE)
    copy->var = renamed->var;
  copy->value = ir_rewrite(rewriter, copy->value);
  copy->address = ir_rewrite(rewriter, copy->address);
  copy->guard = ir_rewrite(rewriter, copy->guard);
  copy->lower = ir_rewrite(rewriter, copy->lower);
  copy->upper = ir_rewrite(rewriter, copy->upper);
  copy->body = ir_rewrite_block(rewriter, &statement->body);
  copy->otherwise = ir_rewrite_block(rewriter, &statement->otherwise);
  return copy;
}

ir_block ir_rewrite_block(ir_rewriter *rewriter, const ir_block *block) {
  ir_block copy = {0};
  list_each (statement, *block)
    list_push(ir_arena(rewriter->ir), copy, rewrite_stmt(rewriter, *statement));
  return copy;
}

int ir_stmt_exprs(const ir_stmt *statement, ir_expr *exprs[IR_STMT_MAX_EXPRS]) {
  ir_expr *all[IR_STMT_MAX_EXPRS] = {statement->guard, statement->address, statement->value,
                                     statement->lower, statement->upper};
  int count = 0;
  for (int i = 0; i < IR_STMT_MAX_EXPRS; i++)
    if (all[i])
      exprs[count++] = all[i];
  return count;
}

static void collect_stmts(arena *memory, const ir_block *block, ir_block *all) {
  list_each (statement, *block) {
    list_push(memory, *all, *statement);
    collect_stmts(memory, &(*statement)->body, all);
    collect_stmts(memory, &(*statement)->otherwise, all);
  }
}

ir_block ir_all_stmts(ir_context *ir, const ir_block *block) {
  ir_block all = {0};
  collect_stmts(ir_arena(ir), block, &all);
  return all;
}

ir_expr_list ir_block_parts(ir_context *ir, const ir_block *block) {
  table seen = table_create(ir_arena(ir));
  ir_expr_list order = {0};
  ir_block all = ir_all_stmts(ir, block);
  list_each (statement, all) {
    ir_expr *exprs[IR_STMT_MAX_EXPRS];
    int count = ir_stmt_exprs(*statement, exprs);
    for (int i = 0; i < count; i++)
      ir_collect(exprs[i], &seen, &order);
  }
  return order;
}

bool ir_has_vectors(ir_context *ir, const ir_block *block) {
  ir_expr_list parts = ir_block_parts(ir, block);
  list_each (part, parts)
    if ((*part)->type.lanes > 1)
      return true;
  return false;
}

static void collect_functions(ir_context *ir, ir_function *function, table *seen,
                              ir_function_list *order) {
  if (table_get(seen, function))
    return;
  table_put(seen, function, function);
  ir_expr_list parts = ir_block_parts(ir, &function->body);
  list_each (part, parts)
    if ((*part)->callee && (*part)->callee->function)
      collect_functions(ir, (*part)->callee->function, seen, order);
  list_push(ir_arena(ir), *order, function);
}

ir_function_list ir_reachable_functions(ir_context *ir, ir_function *root) {
  table seen = table_create(ir_arena(ir));
  ir_function_list order = {0};
  collect_functions(ir, root, &seen, &order);
  return order;
}

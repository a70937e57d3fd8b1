/* The vectoriser, as a list of stages, and the small tools that they share. */
#include "passes/vector/stages.h"

ir_stmt *put_copy(const ir_builder *at, const ir_stmt *statement) {
  ir_stmt *copy = arena_copy(ir_arena(at->ir), statement, sizeof(ir_stmt));
  copy->body = (ir_block){0};
  copy->otherwise = (ir_block){0};
  ir_append(at, copy);
  return copy;
}

ir_stmt *put_rewritten(const ir_builder *at, ir_rewriter *rewriter, const ir_stmt *statement) {
  ir_block alone = {0};
  put_copy(&(ir_builder){at->ir, &alone, at->location}, statement);
  ir_stmt *copy = ir_rewrite_block(rewriter, &alone).items[0];
  ir_append(at, copy);
  return copy;
}

void put_all(const ir_builder *at, ir_block block) {
  list_each (statement, block)
    ir_append(at, *statement);
}

ir_expr *put_named(const ir_builder *at, const char *name, ir_expr *e) {
  return e->op == IR_CONSTANT || e->op == IR_VARIABLE ? e : ir_put_let(at, name, e);
}

ir_stmt *put_loop(const ir_builder *at, ir_var *counter, ir_expr *lower, ir_expr *upper,
                  int64_t step) {
  ir_stmt *loop = ir_put(at, IR_FOR);
  loop->var = counter;
  loop->lower = lower;
  loop->upper = upper;
  loop->step = step;
  return loop;
}

ir_expr *put_end_of_groups(vectoriser *v, const ir_builder *at, ir_expr *from, ir_expr *to,
                           int64_t size) {
  ir_context *ir = v->ir;
  int64_t count;
  if (linear_distance(&v->linear, from, to, &count))
    return ir_offset(ir, from, count - count % size);
  ir_type natural = ir_unsigned(64);
  ir_expr *span = ir_convert(ir, natural, ir_sub(ir, to, from));
  ir_expr *rest = ir_binary(ir, IR_REM, span, ir_integer(ir, natural, size));
  return put_named(at, "end", ir_sub(ir, to, ir_convert(ir, ir_index(), rest)));
}

ir_builder put_when(const ir_builder *at, ir_expr *condition) {
  return ir_is_constant(condition, 1) ? *at : ir_build_body(at, ir_put_if(at, condition));
}

ir_block apply_to_loops(vectoriser *v, const ir_block *block, loop_stage *stage) {
  ir_block result = {0};
  list_each (statement, *block) {
    ir_builder at = {v->ir, &result, (*statement)->location};
    ir_stmt *copy = arena_copy(v->memory, *statement, sizeof(ir_stmt));
    const ir_stmt *outer = v->outer_loop;
    v->outer_loop = copy->kind == IR_FOR ? *statement : outer;
    copy->body = apply_to_loops(v, &copy->body, stage);
    v->outer_loop = outer;
    copy->otherwise = apply_to_loops(v, &copy->otherwise, stage);
    if (copy->kind == IR_FOR)
      stage(v, &at, copy);
    else
      ir_append(&at, copy);
  }
  return result;
}

/* What is left of IR_REDUCE belongs to no vector loop, and so runs in order. */
static void fold_in_order(vectoriser *v, const ir_block *block) {
  ir_block all = ir_all_stmts(v->ir, block);
  list_each (each, all) {
    ir_stmt *statement = *each;
    if (statement->kind != IR_REDUCE)
      continue;
    ir_expr *old = ir_use(v->ir, statement->var);
    ir_expr *next = ir_binary(v->ir, statement->reduce_op, old, statement->value);
    statement->kind = IR_ASSIGN;
    statement->value = statement->guard ? ir_select(v->ir, statement->guard, next, old) : next;
    statement->guard = NULL;
  }
}

static int unused_alias_class(ir_context *ir, const ir_block *block) {
  int highest = 0;
  ir_expr_list parts = ir_block_parts(ir, block);
  list_each (part, parts)
    if ((*part)->access.alias_class > highest)
      highest = (*part)->access.alias_class;
  ir_block all = ir_all_stmts(ir, block);
  list_each (statement, all)
    if ((*statement)->access.alias_class > highest)
      highest = (*statement)->access.alias_class;
  return highest + 1;
}

vector_outcome vectorise_function(ir_context *ir, ir_function *function, const ir_machine *machine,
                                  const ir_isa *isa, bool in_cache) {
  vectoriser v = {.ir = ir, .memory = ir_arena(ir), .machine = machine, .isa = isa};
  v.in_cache = in_cache;
  v.linear = (linear_cache){ir, table_create(v.memory)};
  v.is_fallback = machine->isa_count > 1 && isa == machine->isas[machine->isa_count - 1] &&
                  isa->vector_bytes <= 16;
  v.own_alias_class = unused_alias_class(ir, &function->body);

  ir_block body = linear_normalise_addresses(&v.linear, &function->body);
  body = apply_to_loops(&v, &body, vectorise_diagonals);
  body = apply_to_loops(&v, &body, promote_locations);
  body = apply_to_loops(&v, &body, unroll_short_loop);
  body = linear_normalise_addresses(&v.linear, &body);
  body = scalarise_locals(&v, &body);
  body = apply_to_loops(&v, &body, jam_copies);
  body = linear_normalise_addresses(&v.linear, &body);
  body = apply_to_loops(&v, &body, vectorise_loop);
  fold_in_order(&v, &body);
  function->body = split_long_vectors(&v, &body);
  function->keeps_order = v.keeps_order;
  return v.outcome;
}

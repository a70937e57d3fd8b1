/* The statements of a predicated body, each for all lanes before the next. */
#include "passes/vector/lockstep.h"

static bool may_set_errno(const ir_expr *e) {
  return e->op == IR_CALL && e->callee->builtin == IR_BUILTIN_SQRT &&
         e->callee->effect == IR_EFFECT_ERRNO && has_vector_form(e->type);
}

/* A vector's square root sets no errno, so the lanes that should have are noted. */
static void put_root_checks(lockstep *l, const ir_builder *at, ir_stmt *statement) {
  ir_context *ir = l->ir;
  ir_expr_list parts = direct_parts(ir, &(ir_block){&statement, 1, 1});
  list_each (part, parts) {
    ir_expr *root = *part;
    if (!may_set_errno(root) || !varies(&l->variance, root))
      continue;
    if (!l->root.failed)
      l->root = (root_check){root, ir_new_var(ir, "failed", mask_type(l->lane_bits, l->lanes))};
    ir_expr *negative = ir_lt(ir, root->operands[0], ir_real(ir, root->type, 0));
    ir_expr *fails = widen_mask(l, ir_and(ir, root->guard, negative), l->lane_bits);
    ir_put_assign(at, l->root.failed, ir_or(ir, ir_use(ir, l->root.failed), fails));
  }
}

static void put_assignment(lockstep *l, const ir_builder *at, ir_var *var, ir_expr *value) {
  if (!varies(&l->variance, ir_use(l->ir, var)))
    ir_put_assign(at, var, value);
  else if (var->type.kind == IR_BOOL)
    ir_put_assign(at, lockstep_variable(l, var, 0), widen_mask(l, value, l->lane_bits));
  else if (has_vector_form(var->type))
    ir_put_assign(at, lockstep_variable(l, var, 0), widen(l, value));
  else
    for (int lane = 0; lane < l->lanes; lane++)
      ir_put_assign(at, lockstep_variable(l, var, lane), lane_of(l, value, lane));
}

static void put_evaluation(lockstep *l, const ir_builder *at, ir_expr *call) {
  if (!varies(&l->variance, call))
    ir_put_eval(at, call);
  else if (!may_set_errno(call))
    for (int lane = 0; lane < l->lanes; lane++)
      ir_put_eval(at, lane_of(l, call, lane));
}

static ir_block widen_block(lockstep *l, const ir_block *block);

static void put_statement(lockstep *l, const ir_builder *at, store_queue *queue,
                          const ir_stmt *statement) {
  ir_expr *value = statement->value;
  switch (statement->kind) {
  case IR_ASSIGN:
    put_assignment(l, at, statement->var, value);
    break;
  case IR_STORE:
    put_lockstep_store(l, at, queue, statement);
    break;
  case IR_EVAL:
    put_evaluation(l, at, value);
    break;
  case IR_REDUCE:
    reductions_put_step(l->reductions, at, statement->var, l->first, widen(l, value),
                        widen_mask(l, statement->guard, value->type.bits));
    break;
  case IR_DECLARE:
    break;
  default: {
    ir_stmt *copy = put_copy(at, statement);
    copy->value = any_lane_of(l, value);
    copy->body = widen_block(l, &statement->body);
    copy->otherwise = widen_block(l, &statement->otherwise);
  }
  }
}

static bool has_roots(lockstep *l, const ir_block *block) {
  ir_expr_list parts = direct_parts(l->ir, block);
  list_each (part, parts)
    if (may_set_errno(*part))
      return true;
  return false;
}

static ir_block widen_block(lockstep *l, const ir_block *block) {
  arena *memory = l->v->memory;
  lockstep_scope scope = {.vectors = table_create(memory),
                          .scalars = table_create(memory),
                          .facts = facts_of_block(l->ir, block)};
  for (int i = 0; i < COUNT_OF(scope.masks); i++) {
    scope.masks[i] = table_create(memory);
    scope.neighbours[i] = table_create(memory);
  }
  lockstep_scope *outer = l->scope;
  l->scope = &scope;
  find_neighbours(l, block);
  find_slides(l, block);

  bool roots = has_roots(l, block);
  ir_block result = {0};
  ir_builder at = {l->ir, &result, 0};
  store_queue queue = {0};
  list_each (statement, *block) {
    at.location = (*statement)->location;
    flush_stores(l, &at, &queue, *statement);
    put_unmasked_loads(l, &at, *statement);
    if (roots)
      put_root_checks(l, &at, *statement);
    put_statement(l, &at, &queue, *statement);
  }
  flush_stores(l, &at, &queue, NULL);
  l->scope = outer;
  return result;
}

ir_block lockstep_body(lockstep *l, const ir_block *body) {
  l->variance = variance_of(l->ir, l->counter, body);
  l->variables = table_create(l->v->memory);
  l->pure = table_create(l->v->memory);
  ir_block result = {0};
  ir_builder at = {l->ir, &result, 0};

  /* Or a variable that is set behind a branch would seem to live from one iteration to the next. */
  list_each (statement, *body) {
    if ((*statement)->kind != IR_IF)
      continue;
    block_facts branch = facts_of_block(l->ir, &(ir_block){statement, 1, 1});
    list_each (var, branch.privates)
      if (has_vector_form((*var)->type) && (*var)->storage_bytes == 0 &&
          varies(&l->variance, ir_use(l->ir, *var))) {
        ir_var *vector = lockstep_variable(l, *var, 0);
        ir_put_assign(&at, vector, ir_undefined(l->ir, vector->type));
      }
  }
  put_all(&at, widen_block(l, body));
  return result;
}

/* Evaluates an element function's statements, memory and branches. */
#include "passes/streams/evaluate.h"

enum {
  MOST_STEPS = 200000
};

bool evaluate_is_spent(const evaluator *e) {
  return e->steps > MOST_STEPS;
}

/* ---- Variables */

ir_expr *evaluated_value(const evaluator *e, const ir_var *var) {
  return table_get(&e->values, var);
}

ir_expr *evaluate_current(const evaluator *e, ir_var *var) {
  ir_expr *value = evaluated_value(e, var);
  if (value)
    return value;
  return table_get(&e->slots, var) ? ir_use(e->ir, var) : ir_undefined(e->ir, var->type);
}

void evaluate_assign(evaluator *e, ir_var *var, ir_expr *value) {
  list_push(ir_arena(e->ir), e->trail, (var_value){var, evaluated_value(e, var)});
  list_push(ir_arena(e->ir), e->assigned, var);
  table_put(&e->values, var, value);
}

var_values evaluate_undo(evaluator *e, int mark) {
  var_values changes = {0};
  table seen = table_create(ir_arena(e->ir));
  for (int i = mark; i < e->trail.count; i++) {
    ir_var *var = e->trail.items[i].var;
    if (!table_get(&seen, var))
      list_push(ir_arena(e->ir), changes, (var_value){var, evaluated_value(e, var)});
    table_put(&seen, var, var);
  }
  for (; e->trail.count > mark; e->trail.count--)
    table_put(&e->values, list_last(e->trail).var, list_last(e->trail).value);
  return changes;
}

/* ---- Memory */

static ir_expr *split_address(ir_expr *address, int64_t *offset) {
  for (*offset = 0; address->op == IR_ADD && address->operands[1]->op == IR_CONSTANT;
       address = address->operands[0])
    *offset += address->operands[1]->integer;
  return address;
}

static bool is_tracked(const evaluator *e, const ir_expr *base) {
  if (base->op != IR_VARIABLE)
    return false;
  return base->var->storage_bytes > 0 ? !table_get(e->in_memory, base->var)
                                      : table_get(&e->slots, base->var) != NULL;
}

/* Returns the variable for the cell at `address`, or null if that is ordinary memory. */
static ir_var *find_cell(evaluator *e, ir_expr *address, ir_type type) {
  int64_t offset;
  ir_expr *base = split_address(address, &offset);
  if (!is_tracked(e, base))
    return NULL;
  list_each (cell, e->cells) {
    ir_type own = cell->var->type;
    if (cell->object != base->var || cell->offset >= offset + ir_type_bytes(type) ||
        offset >= cell->offset + ir_type_bytes(own))
      continue;
    bool has_bits = own.kind != IR_OPAQUE && type.kind != IR_OPAQUE && own.bits == type.bits;
    if (cell->offset == offset && (has_bits || ir_same_type(own, type)))
      return cell->var;
    e->clash = base->var;
    return NULL;
  }
  ir_var *var = ir_new_var(e->ir, base->var->name, type);
  ir_var *is_stored = NULL;
  if (e->exact_stores && base->var->storage_bytes == 0) {
    is_stored = ir_new_var(e->ir, "stored", ir_bool());
    table_put(&e->values, is_stored, ir_truth(e->ir, false));
  }
  list_push(ir_arena(e->ir), e->cells, (tracked_cell){base->var, offset, var, is_stored});
  if (base->var->storage_bytes == 0)
    table_put(&e->slots, var, var); /* Until it is assigned, it stands for itself. */
  return var;
}

static ir_expr *evaluate_load(evaluator *e, ir_expr *load) {
  ir_var *cell = find_cell(e, load->operands[0], load->type);
  if (cell)
    return ir_bitcast(e->ir, load->type, evaluate_current(e, cell));
  int64_t offset;
  ir_expr *base = split_address(load->operands[0], &offset);
  ir_expr *constant = e->read_constant ? e->read_constant(e->ir, base, offset, load->type) : NULL;
  return constant ? constant : ir_put_let(&e->at, "item", load);
}

/* A kernel leaves errno open, so no call needs to set it. */
static ir_expr *without_errno(ir_context *ir, ir_expr *call) {
  if (call->callee->effect != IR_EFFECT_ERRNO)
    return call;
  ir_callee callee = *call->callee;
  callee.effect = IR_EFFECT_NONE;
  callee.is_math = true;
  ir_expr model = *call;
  model.callee = ir_intern_callee(ir, &callee);
  return ir_make(ir, &model);
}

/* What can fault or depends on memory is done here and now. The rest stays an expression. */
static ir_expr *visit_part(void *data, ir_expr *part) {
  evaluator *e = data;
  switch (part->op) {
  case IR_VARIABLE:
    return evaluated_value(e, part->var) ? evaluated_value(e, part->var) : part;
  case IR_LOAD:
    return evaluate_load(e, part);
  case IR_CALL:
    if (part->type.kind == IR_VOID || (part->operand_count == 0 && !part->callee->effect))
      return part;
    return ir_put_let(&e->at, "result", without_errno(e->ir, part));
  case IR_DIV:
  case IR_REM:
    if (part->type.kind == IR_FLOAT ||
        (part->operands[1]->op == IR_CONSTANT && part->operands[1]->integer > 0))
      return part;
    return ir_put_let(&e->at, "quotient", part);
  default:
    return part;
  }
}

/* Folding can hand back part of a value that is already evaluated. A slot's cell stands for its
   first value there, and must not be looked up again. */
static ir_expr *visit_new_part(void *data, ir_expr *part) {
  const evaluator *e = data;
  return part->op == IR_VARIABLE && table_get(&e->slots, part->var) ? part : visit_part(data, part);
}

ir_expr *evaluate_expr(evaluator *e, ir_expr *expression) {
  ir_rewriter rewriter = ir_rewriter_create(e->ir);
  rewriter.visit = visit_new_part;
  rewriter.data = e;
  return ir_rewrite(&rewriter, expression);
}

static void evaluate_store(evaluator *e, const ir_stmt *store) {
  ir_expr *guard = evaluate_expr(e, store->guard);
  ir_expr *address = evaluate_expr(e, store->address);
  ir_expr *value = evaluate_expr(e, store->value);
  ir_var *cell = find_cell(e, address, value->type);
  if (!cell) {
    ir_put_store(&e->at, address, value)->guard = guard;
    return;
  }
  list_each (tracked, e->cells)
    if (tracked->var == cell && tracked->is_stored)
      evaluate_assign(e, tracked->is_stored,
                      ir_or(e->ir, guard ? guard : ir_truth(e->ir, true),
                            evaluate_current(e, tracked->is_stored)));
  value = ir_bitcast(e->ir, cell->type, value);
  evaluate_assign(e, cell,
                  guard ? ir_select(e->ir, guard, value, evaluate_current(e, cell)) : value);
}

/* ---- Branches */

bool block_breaks(const ir_block *block) {
  list_each (statement, *block)
    if ((*statement)->kind == IR_BREAK ||
        ((*statement)->kind == IR_IF &&
         (block_breaks(&(*statement)->body) || block_breaks(&(*statement)->otherwise))))
      return true;
  return false;
}

typedef struct {
  ir_builder at;
  control_flow flow;
  var_values changes;
} branch_arm;

/* `rest`, if set, holds the statements after the branch, from `first` on. */
static void run_arm(evaluator *e, branch_arm *arm, const ir_block *code, const ir_block *rest,
                    int first) {
  ir_builder outer = e->at;
  int mark = e->trail.count;
  e->at = arm->at;
  arm->flow = evaluate_block(e, code, 0);
  if (rest && arm->flow == FLOW_GOES_ON)
    arm->flow = evaluate_block(e, rest, first);
  arm->changes = evaluate_undo(e, mark);
  e->at = outer;
}

static ir_expr *value_after(const evaluator *e, const branch_arm *arm, ir_var *var) {
  list_each (change, arm->changes)
    if (change->var == var)
      return change->value;
  return evaluate_current(e, var);
}

static void join_arms(evaluator *e, const branch_arm arms[2]) {
  table done = table_create(ir_arena(e->ir));
  for (int side = 0; side < 2; side++) {
    list_each (change, arms[side].changes) {
      if (table_get(&done, change->var))
        continue;
      table_put(&done, change->var, change->var);
      ir_expr *yes = value_after(e, &arms[0], change->var);
      ir_expr *no = value_after(e, &arms[1], change->var);
      if (yes != no) {
        ir_var *joined = ir_new_var(e->ir, change->var->name, change->var->type);
        ir_put_assign(&arms[0].at, joined, yes);
        ir_put_assign(&arms[1].at, joined, no);
        yes = ir_use(e->ir, joined);
      }
      evaluate_assign(e, change->var, yes);
    }
  }
}

/* An unrolled loop has no break to jump to. So a branch that may break takes the rest of its block
   with it, and both of its arms must then end alike. `*done` says whether it has. */
static control_flow evaluate_branch(evaluator *e, const ir_block *block, int index, bool *done) {
  const ir_stmt *statement = block->items[index];
  ir_expr *condition = evaluate_expr(e, statement->value);
  if (condition->op == IR_CONSTANT)
    return evaluate_block(e, condition->integer ? &statement->body : &statement->otherwise, 0);
  bool is_unrolled = e->loop && e->loop->is_unrolled;
  *done = is_unrolled && (block_breaks(&statement->body) || block_breaks(&statement->otherwise));
  ir_stmt *branch = ir_put_if(&e->at, condition);
  branch_arm arms[2] = {{.at = ir_build_body(&e->at, branch)},
                        {.at = ir_build_otherwise(&e->at, branch)}};
  run_arm(e, &arms[0], &statement->body, *done ? block : NULL, index + 1);
  run_arm(e, &arms[1], &statement->otherwise, *done ? block : NULL, index + 1);
  if (arms[0].flow == arms[1].flow) {
    if (is_unrolled || arms[0].flow == FLOW_GOES_ON)
      join_arms(e, arms);
    return arms[0].flow;
  }
  if (is_unrolled)
    return FLOW_UNKNOWN;
  list_each (change, arms[arms[0].flow == FLOW_BREAKS].changes)
    evaluate_assign(e, change->var, change->value);
  return FLOW_GOES_ON;
}

static void evaluate_break(evaluator *e) {
  if (e->loop->is_unrolled)
    return;
  list_each (exit, *e->loop->exits)
    ir_put_assign(&e->at, exit->value->var, evaluate_current(e, exit->var));
  ir_put(&e->at, IR_BREAK);
}

/* ---- Blocks */

static void evaluate_simple(evaluator *e, const ir_stmt *statement) {
  switch (statement->kind) {
  case IR_ASSIGN:
    evaluate_assign(e, statement->var, evaluate_expr(e, statement->value));
    break;
  case IR_STORE:
    evaluate_store(e, statement);
    break;
  case IR_EVAL: {
    ir_expr *call = evaluate_expr(e, statement->value);
    if (call->op == IR_CALL)
      ir_put_eval(&e->at, call);
    break;
  }
  case IR_DECLARE:
    if (table_get(e->in_memory, statement->var))
      ir_put_declare(&e->at, statement->var);
    break;
  case IR_LOOP:
    evaluate_loop(e, statement);
    break;
  default:
    e->steps += MOST_STEPS; /* An element function has no other kind. */
  }
}

control_flow evaluate_block(evaluator *e, const ir_block *block, int first) {
  for (int i = first; i < block->count && !evaluate_is_spent(e); i++) {
    const ir_stmt *statement = block->items[i];
    e->steps++;
    e->at.location = statement->location;
    if (statement->kind == IR_BREAK) {
      evaluate_break(e);
      return FLOW_BREAKS;
    }
    if (statement->kind != IR_IF) {
      evaluate_simple(e, statement);
      continue;
    }
    bool done = false;
    control_flow flow = evaluate_branch(e, block, i, &done);
    if (done || flow != FLOW_GOES_ON)
      return flow;
  }
  return FLOW_GOES_ON;
}

bool evaluate_function(evaluator *e, const ir_block *code) {
  evaluate_block(e, code, 0);
  return !evaluate_is_spent(e);
}

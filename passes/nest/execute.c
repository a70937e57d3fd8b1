/* Symbolic execution of straight code and branches. */
#include "passes/nest/execute.h"

#include "passes/ir/build.h"
#include "passes/nest/facts.h"

enum {
  MAX_STEPS = 200000
};

ir_expr *execute_value(const executor *run, const ir_var *var) {
  return table_get(&run->values, var);
}

void execute_assign(executor *run, ir_var *var, ir_expr *value) {
  list_push(run->nest->job->memory, run->trail, (binding){var, execute_value(run, var)});
  table_put(&run->values, var, value);
}

binding_list execute_undo(executor *run, int mark) {
  arena *memory = run->nest->job->memory;
  table seen = table_create(memory);
  binding_list changes = {0};
  for (int i = mark; i < run->trail.count; i++) {
    ir_var *var = run->trail.items[i].var;
    if (!table_get(&seen, var))
      list_push(memory, changes, (binding){var, execute_value(run, var)});
    table_put(&seen, var, var);
  }
  for (; run->trail.count > mark; run->trail.count--)
    table_put(&run->values, list_last(run->trail).var, list_last(run->trail).value);
  return changes;
}

nest_items *execute_items(executor *run) {
  return run->loop ? &run->loop->body : &run->nest->body;
}

nest_item execute_place(const executor *run) {
  return (nest_item){.location = run->location, .parent = run->loop, .guard = run->guard};
}

nest_item *execute_add(executor *run, nest_item_kind kind, ir_expr *address, ir_expr *value) {
  nest_item *item = arena_new(run->nest->job->memory, nest_item);
  *item = execute_place(run);
  item->kind = kind;
  item->address = address;
  item->value = value;
  list_push(run->nest->job->memory, *execute_items(run), item);
  return item;
}

static nest_item *add_with_result(executor *run, nest_item_kind kind, const char *name,
                                  ir_type type) {
  ir_var *result = ir_new_var(run->ir, name, type);
  nest_item *item = execute_add(run, kind, NULL, ir_use(run->ir, result));
  nest_set_role(run->nest, result, (var_role){.result_of = item});
  return item;
}

ir_expr *execute_load(executor *run, const char *name, ir_type type, ir_expr *address) {
  nest_item *load = add_with_result(run, ITEM_LOAD, name, type);
  load->address = address;
  return load->value;
}

ir_type nest_stored_type(ir_type type) {
  return type.kind == IR_BOOL ? ir_unsigned(8) : type;
}

ir_expr *nest_new_local(loop_nest *nest, const char *name, int64_t bytes, nest_loop *scope) {
  nest_local *local = arena_new(nest->job->memory, nest_local);
  *local = (nest_local){.storage = ir_new_storage(nest->ir, name, bytes), .scope = scope};
  nest_set_role(nest, local->storage, (var_role){.local = local});
  return ir_use(nest->ir, local->storage);
}

static void add_all_items(const loop_nest *nest, const nest_items *items, nest_items *all) {
  list_each (item, *items) {
    list_push(nest->job->memory, *all, *item);
    if ((*item)->loop)
      add_all_items(nest, &(*item)->loop->body, all);
  }
}

nest_items nest_all_items(const loop_nest *nest, const nest_items *items) {
  nest_items all = {0};
  add_all_items(nest, items, &all);
  return all;
}

void nest_rewrite_items(const loop_nest *nest, ir_rewriter *rewriter, const nest_items *items) {
  nest_items all = nest_all_items(nest, items);
  list_each (each, all) {
    nest_item *item = *each;
    item->guard = ir_rewrite(rewriter, item->guard);
    item->address = ir_rewrite(rewriter, item->address);
    item->call = ir_rewrite(rewriter, item->call);
    if (item->kind != ITEM_LOAD)
      item->value = ir_rewrite(rewriter, item->value);
    if (item->loop) {
      item->loop->lower = ir_rewrite(rewriter, item->loop->lower);
      item->loop->upper = ir_rewrite(rewriter, item->loop->upper);
    }
  }
}

static ir_var *promoted_variable(const executor *run, ir_expr *address, ir_type type,
                                 ir_var **assigned) {
  if (run->promoted.count == 0 || !nest_is_fixed(run->nest, address))
    return NULL;
  nest_cell *cell = cells_find(run->nest, poly_canonical(run->ir, address), type);
  if (cell && assigned)
    *assigned = cell->assigned;
  return cell ? cell->variable : NULL;
}

static ir_expr *execute_read(executor *run, const ir_expr *load, ir_expr *address) {
  ir_var *promoted = promoted_variable(run, address, load->type, NULL);
  if (promoted)
    return execute_value(run, promoted);
  ir_expr *outer = run->guard;
  run->guard = ir_and(run->ir, outer, load->guard);
  ir_expr *value = execute_load(run, run->assigned_name, load->type, address);
  run->guard = outer;
  return value;
}

static ir_expr *execute_call(executor *run, ir_expr *call) {
  const ir_callee *callee = call->callee;
  pipeline_job *job = run->nest->job;
  if (is_request(callee))
    return execute_request(run, call);
  if (callee->effect >= IR_EFFECT_READS) {
    const char *what = callee->effect == IR_EFFECT_READS ? "read any memory" : "have side effects";
    job_refuse(job, run->location,
               arena_format(job->memory, "the call to '%s' may %s", callee->name, what),
               "move the call out of the loop, or define the function in this file");
  }
  /* What the target computes with an instruction is as safe as any other arithmetic. */
  if (callee->builtin != IR_BUILTIN_NONE && callee->effect == IR_EFFECT_NONE)
    return call;
  nest_item *item = add_with_result(run, ITEM_CALL, callee->name, call->type);
  item->call = call;
  if (callee->effect == IR_EFFECT_ERRNO)
    execute_add(run, ITEM_EFFECT, NULL, item->value);
  return item->value;
}

/* Guards a division by its own operands in place of the path to it. Wherever the original divides
   that is the same, and anywhere else it cannot fault. */
static ir_expr *total_division(ir_context *ir, ir_expr *model) {
  ir_expr *dividend = model->operands[0];
  ir_expr *divisor = model->operands[1];
  ir_type type = model->type;
  ir_expr *faults = ir_eq(ir, divisor, ir_integer(ir, type, 0));
  if (type.kind == IR_SIGNED) {
    ir_expr *least = ir_integer(ir, type, type.bits < 64 ? interval_of_type(type).low : INT64_MIN);
    ir_expr *overflows =
        ir_and(ir, ir_eq(ir, divisor, ir_integer(ir, type, -1)), ir_eq(ir, dividend, least));
    faults = ir_or(ir, faults, overflows);
  }
  model->guard = ir_not(ir, faults);
  return ir_make(ir, model);
}

static ir_expr *execute_part(executor *run, table *done, ir_expr *e) {
  if (!e || e->op == IR_CONSTANT)
    return e;
  if (e->op == IR_VARIABLE)
    return execute_value(run, e->var) ? execute_value(run, e->var) : ir_undefined(run->ir, e->type);
  ir_expr *result = table_get(done, e);
  if (result)
    return result;
  ir_expr model = *e;
  model.guard = execute_part(run, done, e->guard);
  model.operands = arena_array(done->memory, ir_expr *, e->operand_count);
  for (int i = 0; i < e->operand_count; i++)
    model.operands[i] = execute_part(run, done, e->operands[i]);
  if (e->op == IR_LOAD)
    result = execute_read(run, &model, model.operands[0]);
  else if ((e->op == IR_DIV || e->op == IR_REM) && ir_is_integer(e->type))
    result = total_division(run->ir, &model);
  else
    result = ir_make(run->ir, &model);
  if (e->op == IR_CALL && result->op == IR_CALL)
    result = execute_call(run, result);
  table_put(done, e, result);
  return result;
}

ir_expr *execute_expr(executor *run, ir_expr *e) {
  arena *scratch = arena_create();
  table done = table_create(scratch);
  ir_expr *result = execute_part(run, &done, e);
  arena_destroy(scratch);
  return result;
}

static void execute_store(executor *run, const ir_stmt *store) {
  ir_expr *guard = execute_expr(run, store->guard);
  ir_expr *address = execute_expr(run, store->address);
  ir_expr *value = execute_expr(run, store->value);
  ir_var *assigned = NULL;
  ir_var *promoted = guard ? NULL : promoted_variable(run, address, value->type, &assigned);
  if (promoted) {
    execute_assign(run, promoted, value);
    execute_assign(run, assigned, ir_truth(run->ir, true));
    return;
  }
  nest_item *item = execute_add(run, ITEM_STORE, address, value);
  item->guard = ir_and(run->ir, item->guard, guard);
}

static void execute_reduce(executor *run, const ir_stmt *reduce) {
  ir_expr *old = ir_use(run->ir, reduce->var);
  ir_expr *folded = ir_binary(run->ir, reduce->reduce_op, old, reduce->value);
  if (reduce->guard)
    folded = ir_select(run->ir, reduce->guard, folded, old);
  execute_assign(run, reduce->var, execute_expr(run, folded));
}

static binding_list execute_arm(executor *run, ir_expr *condition, const ir_block *block) {
  ir_expr *outer = run->guard;
  int mark = run->trail.count;
  run->guard = ir_and(run->ir, outer, condition);
  if (!ir_is_constant(run->guard, 0))
    execute_block(run, block);
  run->guard = outer;
  return execute_undo(run, mark);
}

static void merge(executor *run, ir_expr *condition, ir_var *var, ir_expr *yes, ir_expr *no) {
  ir_expr *value = yes && no ? ir_select(run->ir, condition, yes, no) : yes ? yes : no;
  execute_assign(run, var, value);
}

static void execute_branch(executor *run, const ir_stmt *branch) {
  ir_expr *condition = execute_expr(run, branch->value);
  if (condition->op == IR_CONSTANT) {
    execute_block(run, condition->integer ? &branch->body : &branch->otherwise);
    return;
  }
  binding_list taken = execute_arm(run, condition, &branch->body);
  binding_list other = execute_arm(run, ir_not(run->ir, condition), &branch->otherwise);
  table other_values = table_create(run->nest->job->memory);
  list_each (change, other)
    table_put(&other_values, change->var, change->value);
  list_each (change, taken) {
    ir_expr *no = table_get(&other_values, change->var);
    merge(run, condition, change->var, change->value, no ? no : execute_value(run, change->var));
    table_put(&other_values, change->var, NULL);
  }
  list_each (change, other)
    if (table_get(&other_values, change->var))
      merge(run, condition, change->var, execute_value(run, change->var), change->value);
}

static void declare(executor *run, ir_var *storage) {
  execute_assign(run, storage,
                 nest_new_local(run->nest, storage->name, storage->storage_bytes, run->loop));
}

static void execute_stmt(executor *run, const ir_stmt *statement) {
  run->assigned_name = statement->kind == IR_ASSIGN ? statement->var->name : "t";
  switch (statement->kind) {
  case IR_ASSIGN:
    execute_assign(run, statement->var, execute_expr(run, statement->value));
    break;
  case IR_STORE:
    execute_store(run, statement);
    break;
  case IR_EVAL:
    execute_expr(run, statement->value);
    break;
  case IR_REDUCE:
    execute_reduce(run, statement);
    break;
  case IR_DECLARE:
    declare(run, statement->var);
    break;
  case IR_IF:
    execute_branch(run, statement);
    break;
  case IR_FOR:
  case IR_LOOP:
    execute_loop(run, statement);
    break;
  case IR_BREAK:
  case IR_RETURN:
    job_refuse(run->nest->job, run->location, "the loop is left early, from inside a branch",
               "put the exit's test in the loop's own condition, or mark only the loops inside");
    break;
  }
}

void execute_block(executor *run, const ir_block *block) {
  pipeline_job *job = run->nest->job;
  list_each (statement, *block) {
    if (run->steps++ > MAX_STEPS)
      job_refuse_size(job, "operations, with short loops unrolled", MAX_STEPS);
    if (job_refused(job))
      return;
    if ((*statement)->location)
      run->location = (*statement)->location;
    execute_stmt(run, *statement);
  }
}

static void add_result(executor *run, ir_var *var, ir_expr *unchanged) {
  ir_expr *value = execute_value(run, var);
  if (value == unchanged)
    return;
  if (!nest_is_fixed(run->nest, value)) {
    ir_type stored = nest_stored_type(var->type);
    ir_expr *address = nest_new_local(run->nest, var->name, ir_type_bytes(stored), NULL);
    execute_add(run, ITEM_STORE, address, ir_convert(run->ir, stored, value));
    value = ir_convert(run->ir, var->type, ir_load(run->ir, stored, address));
  }
  list_push(run->nest->job->memory, run->nest->results, (nest_result){var, value});
}

void execute_region(executor *run) {
  const ir_function *code = run->nest->job->input->code;
  run->location = code->location;
  run->assigned_name = "t";
  list_each (parameter, code->parameters)
    execute_assign(run, *parameter, ir_use(run->ir, *parameter));
  ir_expr_list parts = ir_block_parts(run->ir, &code->body);
  list_each (part, parts)
    if ((*part)->var && (*part)->var->storage_bytes > 0)
      declare(run, (*part)->var);
  cells_promote(run);
  execute_block(run, &code->body);
  list_each (parameter, code->parameters)
    if ((*parameter)->by_reference)
      add_result(run, *parameter, ir_use(run->ir, *parameter));
  list_each (cell, run->nest->cells)
    if ((*cell)->variable) {
      add_result(run, (*cell)->variable, NULL);
      add_result(run, (*cell)->assigned, NULL);
    }
}

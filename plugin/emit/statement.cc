/* Statements, as labels and jumps, and the way into and out of a function. */

#include "plugin/emit/emitter.h"

static void put_block(emitter *out, const ir_block *block);

static void put_scoped_block(emitter *out, const ir_block *block) {
  int mark = out->learned.count;
  put_block(out, block);
  forget_since(out, mark);
}

/* Forgets what STATEMENT itself changes. */
static void forget_changes(emitter *out, const ir_stmt *statement) {
  const ir_expr *value = statement->value;
  if (statement->kind == IR_STORE)
    forget_memory(out, statement->access.alias_class);
  if (value && value->op == IR_CALL && value->callee->effect == IR_EFFECT_ANY)
    forget_memory(out, 0);
  if (statement->var && statement->kind != IR_DECLARE)
    forget_variable(out, statement->var);
}

/* A loop's head is also reached from its end, so all that the loop changes is unknown there. */
static void forget_all_changes(emitter *out, const ir_stmt *statement) {
  forget_changes(out, statement);
  list_each (inner, statement->body)
    forget_all_changes(out, *inner);
  list_each (inner, statement->otherwise)
    forget_all_changes(out, *inner);
}

static void put_variable_assignment(emitter *out, ir_var *var, tree value) {
  tree decl = variable_of(out, var);
  value = put_cast(out, TREE_TYPE(decl), value);
  if (value != decl)
    put_assignment(out, decl, value);
}

static void put_reduction_step(emitter *out, const ir_stmt *step) {
  ir_expr *old = ir_use(out->ir, step->var);
  ir_expr *next = ir_binary(out->ir, step->reduce_op, old, step->value);
  if (step->guard)
    next = ir_select(out->ir, step->guard, next, old);
  put_variable_assignment(out, step->var, value_of(out, next));
}

static void put_guarded_store(emitter *out, const ir_stmt *store) {
  tree guard = store->guard ? value_of(out, store->guard) : NULL_TREE;
  if (!guard || store->guard->type.lanes > 1) {
    put_store(out, store, guard);
    return;
  }
  value_of(out, store->address);
  value_of(out, store->value);
  tree done = new_label(out);
  int mark = out->learned.count;
  put_jump_unless(out, guard, done);
  put_store(out, store, NULL_TREE);
  put_label(out, done);
  forget_since(out, mark);
}

static void put_if(emitter *out, const ir_stmt *branch) {
  tree otherwise = new_label(out);
  put_jump_unless(out, value_of(out, branch->value), otherwise);
  put_scoped_block(out, &branch->body);
  if (branch->otherwise.count == 0) {
    put_label(out, otherwise);
    return;
  }
  tree done = new_label(out);
  put_jump(out, done);
  put_label(out, otherwise);
  put_scoped_block(out, &branch->otherwise);
  put_label(out, done);
}

/* Writes the body of LOOP, with a break going to DONE. */
static void put_loop_body(emitter *out, const ir_stmt *loop, tree done) {
  tree outer = out->break_label;
  location_t location = out->location;
  out->break_label = done;
  put_scoped_block(out, &loop->body);
  out->break_label = outer;
  out->location = location;
}

static void put_loop(emitter *out, const ir_stmt *loop) {
  tree top = new_label(out);
  tree done = new_label(out);
  forget_all_changes(out, loop);
  put_label(out, top);
  put_loop_body(out, loop, done);
  put_jump(out, top);
  put_label(out, done);
}

/* The test is at the bottom, which is the form that GCC would give it, at -Os too. */
static void put_for(emitter *out, const ir_stmt *loop) {
  tree counter = variable_of(out, loop->var);
  tree type = TREE_TYPE(counter);
  tree lower = put_cast(out, type, value_of(out, loop->lower));
  tree upper = put_single(out, put_cast(out, type, value_of(out, loop->upper)));
  tree top = new_label(out);
  tree done = new_label(out);
  put_assignment(out, counter, lower);
  forget_all_changes(out, loop);
  put_jump_unless(out, put_comparison(out, LT_EXPR, counter, upper), done);
  put_label(out, top);
  put_loop_body(out, loop, done);
  put(out, gimple_build_assign(counter, PLUS_EXPR, counter, integer_of(type, loop->step)));
  put(out, gimple_build_cond(LT_EXPR, counter, upper, top, done));
  put_label(out, done);
}

static bool assigns(const ir_block *block, const ir_var *var) {
  list_each (statement, *block)
    if ((*statement)->var == var || assigns(&(*statement)->body, var) ||
        assigns(&(*statement)->otherwise, var))
      return true;
  return false;
}

/* A truth value that is passed by reference is a _Bool in memory. */
static tree referenced_value(emitter *out, ir_var *parameter) {
  tree pointer = (tree)table_get(&out->references, parameter);
  return memory_at(emit_type(parameter->type), pointer, 0, 0);
}

static void put_return(emitter *out, ir_expr *value) {
  tree result_type = TREE_TYPE(DECL_RESULT(current_function_decl));
  tree result = value ? value_of(out, value) : NULL_TREE;
  list_each (parameter, out->function->parameters)
    if ((*parameter)->by_reference && assigns(&out->function->body, *parameter))
      put_assignment(out, referenced_value(out, *parameter), variable_of(out, *parameter));
  if (VOID_TYPE_P(result_type)) {
    put(out, gimple_build_return(NULL_TREE));
    return;
  }
  /* GCC merges the returns of a function, for which each must name a variable. */
  tree holder = aggregate_value_p(DECL_RESULT(current_function_decl), current_function_decl)
                    ? DECL_RESULT(current_function_decl)
                    : new_local(result_type, nullptr);
  put_assignment(out, holder, result ? put_cast(out, result_type, result) : zero_of(result_type));
  put(out, gimple_build_return(holder));
}

static void put_statement(emitter *out, const ir_stmt *statement) {
  switch (statement->kind) {
  case IR_ASSIGN:
    put_variable_assignment(out, statement->var, value_of(out, statement->value));
    break;
  case IR_STORE:
    put_guarded_store(out, statement);
    break;
  case IR_EVAL:
    value_of(out, statement->value);
    break;
  case IR_REDUCE:
    put_reduction_step(out, statement);
    break;
  case IR_DECLARE:
    break;
  case IR_IF:
    put_if(out, statement);
    break;
  case IR_FOR:
    put_for(out, statement);
    break;
  case IR_LOOP:
    put_loop(out, statement);
    break;
  case IR_BREAK:
    put_jump(out, out->break_label);
    break;
  case IR_RETURN:
    put_return(out, statement->value);
    break;
  }
  forget_changes(out, statement);
}

static void put_block(emitter *out, const ir_block *block) {
  list_each (statement, *block) {
    /* A location may carry a lexical block of the function that it came from. */
    if ((*statement)->location)
      out->location = LOCATION_LOCUS((location_t)(*statement)->location);
    put_statement(out, *statement);
  }
}

static void put_parameter(emitter *out, ir_var *parameter, tree decl) {
  tree value = put_single(out, decl);
  if (parameter->by_reference) {
    table_put(&out->references, parameter, value);
    value = put_single(out, referenced_value(out, parameter));
  }
  put_variable_assignment(out, parameter, value);
}

void put_function_body(emitter *out) {
  tree decl = DECL_ARGUMENTS(current_function_decl);
  list_each (parameter, out->function->parameters) {
    put_parameter(out, *parameter, decl);
    decl = DECL_CHAIN(decl);
  }
  const ir_block *body = &out->function->body;
  put_block(out, body);
  if (body->count == 0 || list_last(*body)->kind != IR_RETURN)
    put_return(out, nullptr);
}

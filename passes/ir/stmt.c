/* Constructors of statements and functions. */
#include "passes/ir/build.h"

ir_function *ir_new_function(ir_context *ir, const char *name, ir_type result,
                             ir_location location) {
  ir_function *function = arena_new(ir_arena(ir), ir_function);
  function->name = arena_string(ir_arena(ir), name);
  function->result = result;
  function->location = location;
  return function;
}

ir_var *ir_add_parameter(ir_context *ir, ir_function *function, const char *name, ir_type type) {
  ir_var *parameter = ir_new_var(ir, name, type);
  list_push(ir_arena(ir), function->parameters, parameter);
  return parameter;
}

ir_var *ir_add_parameter_like(ir_context *ir, ir_function *function, const ir_var *model) {
  ir_var *parameter = ir_add_parameter(ir, function, model->name, model->type);
  parameter->is_object = model->is_object;
  parameter->object_bytes = model->object_bytes;
  return parameter;
}

ir_builder ir_build_function(ir_context *ir, ir_function *function) {
  return (ir_builder){ir, &function->body, function->location};
}

ir_builder ir_build_body(const ir_builder *outer, ir_stmt *statement) {
  return (ir_builder){outer->ir, &statement->body, outer->location};
}

ir_builder ir_build_otherwise(const ir_builder *outer, ir_stmt *branch) {
  return (ir_builder){outer->ir, &branch->otherwise, outer->location};
}

void ir_append(const ir_builder *at, ir_stmt *statement) {
  list_push(ir_arena(at->ir), *at->block, statement);
}

ir_stmt *ir_put(const ir_builder *at, ir_stmt_kind kind) {
  ir_stmt *statement = arena_new(ir_arena(at->ir), ir_stmt);
  statement->kind = kind;
  statement->location = at->location;
  ir_append(at, statement);
  return statement;
}

static ir_stmt *put_with_value(const ir_builder *at, ir_stmt_kind kind, ir_expr *value) {
  if (value && value->operand_count > 0 && value->type.kind != IR_POINTER && !value->location)
    value->location = at->location;
  ir_stmt *statement = ir_put(at, kind);
  statement->value = value;
  return statement;
}

ir_stmt *ir_put_assign(const ir_builder *at, ir_var *var, ir_expr *value) {
  ir_stmt *statement = put_with_value(at, IR_ASSIGN, value);
  statement->var = var;
  return statement;
}

ir_stmt *ir_put_store(const ir_builder *at, ir_expr *address, ir_expr *value) {
  ir_stmt *statement = put_with_value(at, IR_STORE, value);
  statement->address = address;
  return statement;
}

ir_stmt *ir_put_eval(const ir_builder *at, ir_expr *call) {
  return put_with_value(at, IR_EVAL, call);
}

ir_stmt *ir_put_declare(const ir_builder *at, ir_var *storage) {
  ir_stmt *statement = ir_put(at, IR_DECLARE);
  statement->var = storage;
  return statement;
}

ir_stmt *ir_put_if(const ir_builder *at, ir_expr *condition) {
  return put_with_value(at, IR_IF, condition);
}

ir_stmt *ir_put_return(const ir_builder *at, ir_expr *value) {
  return put_with_value(at, IR_RETURN, value);
}

ir_stmt *ir_put_for(const ir_builder *at, const char *counter, ir_expr *lower, ir_expr *upper) {
  ir_stmt *loop = ir_put(at, IR_FOR);
  loop->var = ir_new_var(at->ir, counter, ir_index());
  loop->lower = lower;
  loop->upper = upper;
  loop->step = 1;
  return loop;
}

ir_expr *ir_put_let(const ir_builder *at, const char *name, ir_expr *value) {
  ir_var *var = ir_new_var(at->ir, name, value->type);
  ir_put_assign(at, var, value);
  return ir_use(at->ir, var);
}

void ir_put_break_if(const ir_builder *at, ir_expr *condition) {
  ir_builder taken = ir_build_body(at, ir_put_if(at, condition));
  ir_put(&taken, IR_BREAK);
}

/* Makes expressions, statements and functions. Integer and truth operations on constants, and
   their identities, are folded; floating-point operations never are. */
#ifndef PASSES_IR_BUILD_H
#define PASSES_IR_BUILD_H

#include "passes/ir/ir.h"

ir_var *ir_new_var(ir_context *ir, const char *name, ir_type type);
ir_var *ir_new_storage(ir_context *ir, const char *name, int64_t bytes);
ir_function *ir_new_function(ir_context *ir, const char *name, ir_type result,
                             ir_location location);
ir_var *ir_add_parameter(ir_context *ir, ir_function *function, const char *name, ir_type type);
/* One that is passed the value of `model`. */
ir_var *ir_add_parameter_like(ir_context *ir, ir_function *function, const ir_var *model);

/* Returns the one callee of this context that equals `model`. */
const ir_callee *ir_intern_callee(ir_context *ir, const ir_callee *model);
const ir_callee *ir_callee_of_function(ir_context *ir, ir_function *function);
const ir_callee *ir_callee_of_builtin(ir_context *ir, ir_builtin builtin);

/* Expressions */

/* Returns the expression that `model` describes, folded. All below are short for this. */
ir_expr *ir_make(ir_context *ir, const ir_expr *model);

/* An integer, pointer or truth value; `value` is wrapped into the type. */
ir_expr *ir_integer(ir_context *ir, ir_type type, int64_t value);
ir_expr *ir_real(ir_context *ir, ir_type type, double value);
ir_expr *ir_truth(ir_context *ir, bool value);
/* A constant of the index type. */
ir_expr *ir_number(ir_context *ir, int64_t value);
ir_expr *ir_undefined(ir_context *ir, ir_type type);
ir_expr *ir_use(ir_context *ir, ir_var *var);

ir_expr *ir_unary(ir_context *ir, ir_op op, ir_expr *a);
ir_expr *ir_binary(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b);
ir_expr *ir_convert(ir_context *ir, ir_type type, ir_expr *a);
ir_expr *ir_bitcast(ir_context *ir, ir_type type, ir_expr *a);
ir_expr *ir_select(ir_context *ir, ir_expr *condition, ir_expr *if_true, ir_expr *if_false);
ir_expr *ir_load(ir_context *ir, ir_type type, ir_expr *address);
ir_expr *ir_call(ir_context *ir, ir_type type, const ir_callee *callee, int argument_count,
                 ir_expr *const *arguments);

/* An expression of any other kind, from its operands alone. */
ir_expr *ir_operation(ir_context *ir, ir_op op, ir_type type, int operand_count,
                      ir_expr *const *operands);

/* A sum, difference or product with `no_wrap` set. */
ir_expr *ir_binary_no_wrap(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b);

/* The same load, call or division, done only where `guard` holds too. Others are returned as
   they are. */
ir_expr *ir_guarded(ir_context *ir, ir_expr *operation, ir_expr *guard);

ir_expr *ir_add(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_sub(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_mul(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_min(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_max(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_lt(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_le(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_eq(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_not(ir_context *ir, ir_expr *a);

/* `a + amount` and `a * factor`, for an integer or (to add) a pointer. */
ir_expr *ir_offset(ir_context *ir, ir_expr *a, int64_t amount);
ir_expr *ir_scale(ir_context *ir, ir_expr *a, int64_t factor);

ir_expr *ir_round_up(ir_context *ir, ir_expr *index, int64_t power_of_two);

/* Of truth values. `ir_and` takes a null operand as true, as guards do, and gives null for two. */
ir_expr *ir_and(ir_context *ir, ir_expr *a, ir_expr *b);
ir_expr *ir_or(ir_context *ir, ir_expr *a, ir_expr *b);

/* Whether `e` is the integer or truth constant `value`. */
bool ir_is_constant(const ir_expr *e, int64_t value);

/* Statements */

/* Where statements are appended, and the location that they get. */
typedef struct {
  ir_context *ir;
  ir_block *block;
  ir_location location;
} ir_builder;

ir_builder ir_build_function(ir_context *ir, ir_function *function);
ir_builder ir_build_body(const ir_builder *outer, ir_stmt *statement);
ir_builder ir_build_otherwise(const ir_builder *outer, ir_stmt *branch);

/* Appends a statement that exists already. */
void ir_append(const ir_builder *at, ir_stmt *statement);

/* Each appends a new statement and returns it. */
ir_stmt *ir_put(const ir_builder *at, ir_stmt_kind kind);
ir_stmt *ir_put_assign(const ir_builder *at, ir_var *var, ir_expr *value);
ir_stmt *ir_put_store(const ir_builder *at, ir_expr *address, ir_expr *value);
ir_stmt *ir_put_eval(const ir_builder *at, ir_expr *call);
ir_stmt *ir_put_declare(const ir_builder *at, ir_var *storage);
ir_stmt *ir_put_if(const ir_builder *at, ir_expr *condition);
ir_stmt *ir_put_return(const ir_builder *at, ir_expr *value);

/* A loop of step 1, whose new counter is the statement's `var`. */
ir_stmt *ir_put_for(const ir_builder *at, const char *counter, ir_expr *lower, ir_expr *upper);

/* Assigns `value` to a new variable, and returns a use of that. */
ir_expr *ir_put_let(const ir_builder *at, const char *name, ir_expr *value);

/* `if (condition) break;` */
void ir_put_break_if(const ir_builder *at, ir_expr *condition);

#endif

/* Constructors of variables, callees and expressions. */
#include "passes/ir/build.h"
#include "passes/ir/context.h"

ir_var *ir_new_var(ir_context *ir, const char *name, ir_type type) {
  ir_var *var = arena_new(ir->memory, ir_var);
  var->id = ir->var_count++;
  var->name = arena_string(ir->memory, name);
  var->type = type;
  return var;
}

ir_var *ir_new_storage(ir_context *ir, const char *name, int64_t bytes) {
  ir_var *var = ir_new_var(ir, name, ir_pointer(ir));
  var->storage_bytes = bytes > 0 ? bytes : 1;
  return var;
}

const ir_callee *ir_callee_of_function(ir_context *ir, ir_function *function) {
  ir_callee model = {.name = function->name, .function = function, .effect = IR_EFFECT_ANY};
  return ir_intern_callee(ir, &model);
}

const ir_callee *ir_callee_of_builtin(ir_context *ir, ir_builtin builtin) {
  static const char *const names[] = {
      [IR_BUILTIN_SQRT] = "sqrt",         [IR_BUILTIN_FMA] = "fma",
      [IR_BUILTIN_FMIN] = "fmin",         [IR_BUILTIN_FMAX] = "fmax",
      [IR_BUILTIN_COPYSIGN] = "copysign", [IR_BUILTIN_FLOOR] = "floor",
      [IR_BUILTIN_CEIL] = "ceil",         [IR_BUILTIN_TRUNC] = "trunc",
      [IR_BUILTIN_RINT] = "rint",         [IR_BUILTIN_LANE_BEFORE] = "lane_before",
      [IR_BUILTIN_MALLOC] = "malloc",     [IR_BUILTIN_FREE] = "free",
      [IR_BUILTIN_MEMMOVE] = "memmove",   [IR_BUILTIN_MEMSET] = "memset",
      [IR_BUILTIN_PREFETCH] = "prefetch", [IR_BUILTIN_STORE_FENCE] = "store_fence",
  };
  ir_effect effect = builtin >= IR_BUILTIN_MALLOC ? IR_EFFECT_ANY : IR_EFFECT_NONE;
  ir_callee model = {.name = names[builtin], .builtin = builtin, .effect = effect};
  return ir_intern_callee(ir, &model);
}

ir_expr *ir_make(ir_context *ir, const ir_expr *model) {
  ir_expr e = *model;
  if (e.guard && ir_is_constant(e.guard, 1))
    e.guard = NULL;
  ir_expr *folded = ir_fold(ir, &e);
  return folded ? folded : ir_intern(ir, &e);
}

static int64_t wrap(ir_type type, int64_t value) {
  if (type.kind == IR_BOOL)
    return value & 1;
  if (type.bits >= 64)
    return value;
  uint64_t modulus = UINT64_C(1) << type.bits;
  uint64_t low = (uint64_t)value & (modulus - 1);
  bool negative = type.kind == IR_SIGNED && low >= modulus / 2;
  return (int64_t)(negative ? low - modulus : low);
}

ir_expr *ir_integer(ir_context *ir, ir_type type, int64_t value) {
  return ir_intern(ir, &(ir_expr){.op = IR_CONSTANT, .type = type, .integer = wrap(type, value)});
}

ir_expr *ir_real(ir_context *ir, ir_type type, double value) {
  return ir_intern(ir, &(ir_expr){.op = IR_CONSTANT, .type = type, .real = value});
}

ir_expr *ir_truth(ir_context *ir, bool value) {
  return ir_integer(ir, ir_bool(), value);
}

ir_expr *ir_number(ir_context *ir, int64_t value) {
  return ir_integer(ir, ir_index(), value);
}

ir_expr *ir_undefined(ir_context *ir, ir_type type) {
  return ir_intern(ir, &(ir_expr){.op = IR_UNDEFINED, .type = type});
}

ir_expr *ir_use(ir_context *ir, ir_var *var) {
  return ir_intern(ir, &(ir_expr){.op = IR_VARIABLE, .type = var->type, .var = var});
}

ir_expr *ir_operation(ir_context *ir, ir_op op, ir_type type, int operand_count,
                      ir_expr *const *operands) {
  ir_expr model = {
      .op = op, .type = type, .operand_count = operand_count, .operands = (ir_expr **)operands};
  return ir_make(ir, &model);
}

ir_expr *ir_unary(ir_context *ir, ir_op op, ir_expr *a) {
  return ir_operation(ir, op, op == IR_ANY_LANE ? ir_bool() : a->type, 1, &a);
}

static ir_type binary_type(ir_op op, const ir_expr *a, const ir_expr *b) {
  int lanes = a->type.lanes;
  if (op >= IR_EQ && op <= IR_MUL_OVERFLOWS)
    return ir_with_lanes((ir_type){.kind = IR_BOOL, .bits = a->type.bits}, lanes);
  if (op == IR_SUB && b->type.kind == IR_POINTER)
    return ir_with_lanes(ir_index(), lanes);
  return a->type;
}

ir_expr *ir_binary(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b) {
  return ir_operation(ir, op, binary_type(op, a, b), 2, (ir_expr *[]){a, b});
}

ir_expr *ir_convert(ir_context *ir, ir_type type, ir_expr *a) {
  return ir_operation(ir, IR_CONVERT, type, 1, &a);
}

ir_expr *ir_bitcast(ir_context *ir, ir_type type, ir_expr *a) {
  return ir_operation(ir, IR_BITCAST, type, 1, &a);
}

ir_expr *ir_select(ir_context *ir, ir_expr *condition, ir_expr *if_true, ir_expr *if_false) {
  return ir_operation(ir, IR_SELECT, if_true->type, 3, (ir_expr *[]){condition, if_true, if_false});
}

ir_expr *ir_load(ir_context *ir, ir_type type, ir_expr *address) {
  return ir_operation(ir, IR_LOAD, type, 1, &address);
}

ir_expr *ir_call(ir_context *ir, ir_type type, const ir_callee *callee, int argument_count,
                 ir_expr *const *arguments) {
  ir_expr model = {.op = IR_CALL,
                   .type = type,
                   .callee = callee,
                   .operand_count = argument_count,
                   .operands = (ir_expr **)arguments};
  return ir_make(ir, &model);
}

ir_expr *ir_binary_no_wrap(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b) {
  ir_expr *operands[] = {a, b};
  ir_expr model = {
      .op = op, .type = a->type, .operand_count = 2, .operands = operands, .no_wrap = true};
  return ir_make(ir, &model);
}

ir_expr *ir_guarded(ir_context *ir, ir_expr *operation, ir_expr *guard) {
  ir_op op = operation->op;
  bool divides = (op == IR_DIV || op == IR_REM) && ir_is_integer(operation->type);
  if (!guard || !(divides || op == IR_LOAD || op == IR_CALL))
    return operation;
  ir_expr model = *operation;
  model.guard = ir_and(ir, guard, model.guard);
  return ir_make(ir, &model);
}

ir_expr *ir_add(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_ADD, a, b);
}

ir_expr *ir_sub(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_SUB, a, b);
}

ir_expr *ir_mul(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_MUL, a, b);
}

ir_expr *ir_min(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_MIN, a, b);
}

ir_expr *ir_max(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_MAX, a, b);
}

ir_expr *ir_lt(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_LT, a, b);
}

ir_expr *ir_le(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_LE, a, b);
}

ir_expr *ir_eq(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_EQ, a, b);
}

ir_expr *ir_not(ir_context *ir, ir_expr *a) {
  return ir_unary(ir, IR_NOT, a);
}

ir_expr *ir_offset(ir_context *ir, ir_expr *a, int64_t amount) {
  ir_type type = a->type.kind == IR_POINTER ? ir_with_lanes(ir_index(), a->type.lanes) : a->type;
  return ir_add(ir, a, ir_integer(ir, type, amount));
}

ir_expr *ir_scale(ir_context *ir, ir_expr *a, int64_t factor) {
  return ir_mul(ir, a, ir_integer(ir, a->type, factor));
}

ir_expr *ir_round_up(ir_context *ir, ir_expr *index, int64_t power_of_two) {
  return ir_binary(ir, IR_AND, ir_offset(ir, index, power_of_two - 1),
                   ir_number(ir, -power_of_two));
}

ir_expr *ir_and(ir_context *ir, ir_expr *a, ir_expr *b) {
  if (!a || !b)
    return a ? a : b;
  return ir_binary(ir, IR_AND, a, b);
}

ir_expr *ir_or(ir_context *ir, ir_expr *a, ir_expr *b) {
  return ir_binary(ir, IR_OR, a, b);
}

bool ir_is_constant(const ir_expr *e, int64_t value) {
  return e->op == IR_CONSTANT && e->type.kind != IR_FLOAT && e->integer == value;
}

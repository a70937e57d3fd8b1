/* Float and double complex numbers as pairs of reals, with the results that GCC's own code has. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

ir_expr *pair_join(frame *f, tree type, value pair) {
  ir_expr *parts[] = {pair.real, pair.imaginary};
  return ir_put_let(&f->at, "complex", host_operation(f->ir, COMPLEX_EXPR, type, 2, parts));
}

value pair_split(frame *f, tree type, ir_expr *whole) {
  if (!is_pair(type))
    return {whole, nullptr};
  whole = ir_put_let(&f->at, "complex", whole);
  return {host_operation(f->ir, REALPART_EXPR, TREE_TYPE(type), 1, &whole),
          host_operation(f->ir, IMAGPART_EXPR, TREE_TYPE(type), 1, &whole)};
}

/* Leaves the operation to GCC, which calls its support library. */
static value whole_operation(frame *f, gassign *statement) {
  int count = (int)gimple_num_ops(statement) - 1;
  tree type = TREE_TYPE(gimple_assign_lhs(statement));
  tree_code code = gimple_assign_rhs_code(statement);
  return pair_split(f, type,
                    opaque_operation(f, code, type, count, gimple_assign_rhs1_ptr(statement)));
}

/* C asks for an infinite product in some cases where the plain formula gives two NaNs. */
static value product(frame *f, gassign *statement, value a, value b) {
  ir_context *ir = f->ir;
  ir_expr *real_real = ir_mul(ir, a.real, b.real);
  ir_expr *real_imaginary = ir_mul(ir, a.real, b.imaginary);
  value plain;
  plain.real = ir_sub(ir, real_real, ir_mul(ir, a.imaginary, b.imaginary));
  plain.imaginary = ir_add(ir, real_imaginary, ir_mul(ir, a.imaginary, b.real));
  const int method_of_c99 = 2;
  if (flag_complex_method != method_of_c99)
    return plain;

  value result = hold(f, "product", plain);
  ir_expr *real_is_nan = ir_binary(ir, IR_NE, result.real, result.real);
  ir_expr *both_are_nan =
      ir_and(ir, real_is_nan, ir_binary(ir, IR_NE, result.imaginary, result.imaginary));
  ir_builder outer = f->at;
  f->at = ir_build_body(&outer, ir_put_if(&outer, both_are_nan));
  assign(f, result, whole_operation(f, statement));
  f->at = outer;
  return result;
}

value pair_operation(frame *f, gassign *statement) {
  ir_context *ir = f->ir;
  tree_code code = gimple_assign_rhs_code(statement);
  value a = operand(f, gimple_assign_rhs1(statement));
  value b = gimple_assign_rhs2(statement) ? operand(f, gimple_assign_rhs2(statement)) : a;
  switch (code) {
  case COMPLEX_EXPR:
    return {a.real, b.real};
  case PLUS_EXPR:
    return {ir_add(ir, a.real, b.real), ir_add(ir, a.imaginary, b.imaginary)};
  case MINUS_EXPR:
    return {ir_sub(ir, a.real, b.real), ir_sub(ir, a.imaginary, b.imaginary)};
  case MULT_EXPR:
    return product(f, statement, a, b);
  case NEGATE_EXPR:
    return {ir_unary(ir, IR_NEG, a.real), ir_unary(ir, IR_NEG, a.imaginary)};
  case CONJ_EXPR:
    return {a.real, ir_unary(ir, IR_NEG, a.imaginary)};
  case PAREN_EXPR:
    return a;
  default:
    return whole_operation(f, statement);
  }
}

/* Arithmetic, conversions and comparisons. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

static bool is_opaque(frame *f, tree t) {
  return part_type(f->ir, TREE_TYPE(t)).kind == IR_OPAQUE;
}

ir_expr *opaque_operation(frame *f, tree_code code, tree type, int count, const tree *operands) {
  ir_expr *values[3];
  for (int i = 0; i < count; i++)
    values[i] = whole_operand(f, operands[i]);
  return host_operation(f->ir, code, type, count, values);
}

/* The loop language neither orders truth values nor counts with them. */
static ir_expr *as_number(ir_context *ir, ir_expr *e) {
  return e->type.kind == IR_BOOL ? ir_convert(ir, ir_unsigned(8), e) : e;
}

/* GCC keeps negative offsets in the unsigned `sizetype`. */
ir_expr *as_index(frame *f, tree t) {
  if (is_opaque(f, t))
    return ir_put_let(&f->at, "index", opaque_operation(f, NOP_EXPR, intDI_type_node, 1, &t));
  ir_expr *e = operand(f, t).real;
  if (e->type.bits == ir_pointer(f->ir).bits)
    e = ir_convert(f->ir, ir_signed(e->type.bits), e);
  return ir_convert(f->ir, ir_index(), e);
}

/* ---- Comparisons */

static ir_expr *compare(ir_context *ir, tree_code code, ir_expr *a, ir_expr *b) {
  switch (code) {
  case EQ_EXPR:
    return ir_eq(ir, a, b);
  case NE_EXPR:
    return ir_binary(ir, IR_NE, a, b);
  case LT_EXPR:
    return ir_lt(ir, as_number(ir, a), as_number(ir, b));
  case LE_EXPR:
    return ir_le(ir, as_number(ir, a), as_number(ir, b));
  case GT_EXPR:
  case GE_EXPR:
    return compare(ir, swap_tree_comparison(code), b, a);
  case ORDERED_EXPR:
    return ir_and(ir, ir_eq(ir, a, a), ir_eq(ir, b, b));
  case LTGT_EXPR:
    return ir_or(ir, ir_lt(ir, a, b), ir_lt(ir, b, a));
  case UNORDERED_EXPR:
    return ir_not(ir, compare(ir, ORDERED_EXPR, a, b));
  case UNEQ_EXPR:
    return ir_not(ir, compare(ir, LTGT_EXPR, a, b));
  case UNLT_EXPR:
    return ir_not(ir, ir_le(ir, b, a));
  case UNLE_EXPR:
    return ir_not(ir, ir_lt(ir, b, a));
  case UNGT_EXPR:
    return ir_not(ir, ir_le(ir, a, b));
  case UNGE_EXPR:
    return ir_not(ir, ir_lt(ir, a, b));
  default:
    gcc_unreachable();
  }
}

ir_expr *comparison(frame *f, tree_code code, tree a, tree b) {
  if (is_opaque(f, a)) {
    tree operands[] = {a, b};
    return ir_put_let(&f->at, "test", opaque_operation(f, code, boolean_type_node, 2, operands));
  }
  value left = operand(f, a);
  value right = operand(f, b);
  ir_expr *real = compare(f->ir, code, left.real, right.real);
  if (!left.imaginary)
    return real;
  ir_expr *imaginary = compare(f->ir, code, left.imaginary, right.imaginary);
  return ir_binary(f->ir, code == EQ_EXPR ? IR_AND : IR_OR, real, imaginary);
}

/* ---- Arithmetic */

/* Unlike a cast in C, GIMPLE's conversion to _Bool keeps the lowest bit. */
static ir_expr *convert_to(ir_context *ir, ir_type type, ir_expr *a) {
  if (type.kind == IR_BOOL && a->type.kind != IR_BOOL) {
    a = ir_convert(ir, ir_unsigned(8), a);
    a = ir_binary(ir, IR_AND, a, ir_integer(ir, a->type, 1));
  }
  return ir_convert(ir, type, a);
}

static ir_expr *arithmetic(frame *f, ir_op op, ir_expr *a, ir_expr *b) {
  if (a->type.kind == IR_SIGNED && !opt_for_fn(f->source->decl, flag_wrapv))
    return ir_binary_no_wrap(f->ir, op, a, b);
  return ir_binary(f->ir, op, a, b);
}

static ir_expr *rotate(ir_context *ir, bool left, ir_expr *a, ir_expr *count) {
  ir_type type = ir_unsigned(a->type.bits);
  ir_expr *bits = ir_convert(ir, type, a);
  ir_expr *mask = ir_integer(ir, type, type.bits - 1);
  count = ir_convert(ir, type, count);
  ir_expr *forward = ir_binary(ir, IR_AND, count, mask);
  ir_expr *backward = ir_binary(ir, IR_AND, ir_unary(ir, IR_NEG, count), mask);
  return ir_binary(ir, IR_OR, ir_binary(ir, left ? IR_SHL : IR_SHR, bits, forward),
                   ir_binary(ir, left ? IR_SHR : IR_SHL, bits, backward));
}

static ir_expr *bitwise(ir_context *ir, ir_op op, ir_expr *a, ir_expr *b) {
  ir_type type = a->type.kind == IR_POINTER ? ir_unsigned(a->type.bits) : a->type;
  return ir_binary(ir, op, ir_convert(ir, type, a), ir_convert(ir, type, b));
}

/* These two return null for an operation that the loop language lacks. The result may still need
   converting to the statement's type. */

static ir_expr *unary(frame *f, tree_code code, ir_expr *a) {
  switch (code) {
  CASE_CONVERT:
  case FLOAT_EXPR:
  case FIX_TRUNC_EXPR:
  case PAREN_EXPR:
    return a;
  case NEGATE_EXPR:
    if (a->type.kind == IR_SIGNED)
      return arithmetic(f, IR_SUB, ir_integer(f->ir, a->type, 0), a);
    return ir_unary(f->ir, IR_NEG, as_number(f->ir, a));
  case ABS_EXPR:
    return ir_unary(f->ir, IR_ABS, as_number(f->ir, a));
  case ABSU_EXPR:
    return ir_convert(f->ir, ir_unsigned(a->type.bits), ir_unary(f->ir, IR_ABS, a));
  case BIT_NOT_EXPR:
    return ir_not(f->ir, a);
  default:
    return nullptr;
  }
}

static ir_expr *binary(frame *f, tree_code code, ir_expr *a, ir_expr *b) {
  ir_context *ir = f->ir;
  if (code == BIT_AND_EXPR || code == BIT_IOR_EXPR || code == BIT_XOR_EXPR)
    return bitwise(ir, code == BIT_AND_EXPR ? IR_AND : code == BIT_IOR_EXPR ? IR_OR : IR_XOR, a, b);
  a = as_number(ir, a);
  b = as_number(ir, b);
  switch (code) {
  case PLUS_EXPR:
    return arithmetic(f, IR_ADD, a, b);
  case MINUS_EXPR:
    return arithmetic(f, IR_SUB, a, b);
  case MULT_EXPR:
    return arithmetic(f, IR_MUL, a, b);
  case POINTER_DIFF_EXPR:
    return ir_sub(ir, a, b);
  case TRUNC_DIV_EXPR:
  case EXACT_DIV_EXPR:
  case RDIV_EXPR:
    return ir_binary(ir, IR_DIV, a, b);
  case TRUNC_MOD_EXPR:
    return ir_binary(ir, IR_REM, a, b);
  case MIN_EXPR:
    return ir_min(ir, a, b);
  case MAX_EXPR:
    return ir_max(ir, a, b);
  case LSHIFT_EXPR:
  case RSHIFT_EXPR:
    return ir_binary(ir, code == LSHIFT_EXPR ? IR_SHL : IR_SHR, a, ir_convert(ir, a->type, b));
  case LROTATE_EXPR:
  case RROTATE_EXPR:
    return rotate(ir, code == LROTATE_EXPR, a, b);
  default:
    return nullptr;
  }
}

/* ---- Assignments */

static value selection(frame *f, gassign *statement) {
  ir_expr *condition = ir_convert(f->ir, ir_bool(), operand(f, gimple_assign_rhs1(statement)).real);
  value yes = operand(f, gimple_assign_rhs2(statement));
  value no = operand(f, gimple_assign_rhs3(statement));
  value chosen = {ir_select(f->ir, condition, yes.real, no.real), nullptr};
  if (yes.imaginary)
    chosen.imaginary = ir_select(f->ir, condition, yes.imaginary, no.imaginary);
  return chosen;
}

/* GCC keeps a small union in one scalar, and reaches its other members as ranges of bits. */

static bool has_plain_bits(frame *f, tree t) {
  ir_kind kind = read_type(f->ir, TREE_TYPE(t)).kind;
  return !BYTES_BIG_ENDIAN && kind != IR_OPAQUE && kind != IR_BOOL;
}

static ir_expr *bits_of(frame *f, tree t) {
  ir_expr *e = operand(f, t).real;
  return ir_bitcast(f->ir, ir_unsigned(e->type.bits), e);
}

static ir_expr *extract_bits(frame *f, tree range) {
  ir_type type = read_type(f->ir, TREE_TYPE(range));
  ir_expr *whole = bits_of(f, TREE_OPERAND(range, 0));
  ir_expr *position = ir_integer(f->ir, whole->type, tree_to_shwi(TREE_OPERAND(range, 2)));
  ir_expr *low = ir_binary(f->ir, IR_SHR, whole, position);
  return ir_bitcast(f->ir, type, ir_convert(f->ir, ir_unsigned(type.bits), low));
}

static ir_expr *insert_bits(frame *f, const tree *operands) {
  ir_context *ir = f->ir;
  ir_expr *whole = bits_of(f, operands[0]);
  ir_expr *part = bits_of(f, operands[1]);
  ir_expr *position = ir_integer(ir, whole->type, tree_to_shwi(operands[2]));
  ir_expr *ones = ir_convert(ir, whole->type, ir_integer(ir, part->type, -1));
  whole = ir_binary(ir, IR_AND, whole, ir_not(ir, ir_binary(ir, IR_SHL, ones, position)));
  part = ir_binary(ir, IR_SHL, ir_convert(ir, whole->type, part), position);
  return ir_bitcast(ir, read_type(ir, TREE_TYPE(operands[0])), ir_binary(ir, IR_OR, whole, part));
}

/* A part of a value that is not in memory, or its bits as another type. */
static value reinterpretation(frame *f, tree t) {
  tree_code code = TREE_CODE(t);
  tree type = TREE_TYPE(t);
  tree whole = TREE_OPERAND(t, 0);
  if (code == BIT_FIELD_REF && has_plain_bits(f, t) && has_plain_bits(f, whole))
    return {extract_bits(f, t), nullptr};
  if (code != VIEW_CONVERT_EXPR && code != REALPART_EXPR && code != IMAGPART_EXPR)
    return operand(f, t);
  if (code != VIEW_CONVERT_EXPR && is_pair(TREE_TYPE(whole))) {
    value pair = operand(f, whole);
    return {code == REALPART_EXPR ? pair.real : pair.imaginary, nullptr};
  }
  ir_type to = read_memory_type(f->ir, type);
  if (to.kind != IR_OPAQUE && read_type(f->ir, TREE_TYPE(whole)).kind != IR_OPAQUE)
    return {ir_bitcast(f->ir, to, as_number(f->ir, operand(f, whole).real)), nullptr};
  return pair_split(f, type, opaque_operation(f, code, type, 1, &whole));
}

static ir_expr *scalar_operation(frame *f, gassign *statement) {
  tree_code code = gimple_assign_rhs_code(statement);
  tree result = gimple_assign_lhs(statement);
  const tree *operands = gimple_assign_rhs1_ptr(statement);
  int count = (int)gimple_num_ops(statement) - 1;
  bool opaque = is_opaque(f, result) || is_opaque(f, operands[0]);
  ir_expr *e = nullptr;
  if (code == POINTER_PLUS_EXPR && !opaque) {
    ir_expr *base = operand(f, operands[0]).real;
    e = advance(f, base, as_index(f, operands[1]));
  } else if (code == BIT_INSERT_EXPR && has_plain_bits(f, result) &&
             has_plain_bits(f, operands[1])) {
    e = insert_bits(f, operands);
  } else if (count == 1 && !opaque) {
    e = unary(f, code, operand(f, operands[0]).real);
  } else if (count == 2 && !opaque && !is_opaque(f, operands[1])) {
    ir_expr *a = operand(f, operands[0]).real;
    e = binary(f, code, a, operand(f, operands[1]).real);
  }
  if (e)
    return convert_to(f->ir, read_type(f->ir, TREE_TYPE(result)), e);
  if (count > 2)
    refuse_operation(f, code);
  return opaque_operation(f, code, TREE_TYPE(result), count, operands);
}

value operation_value(frame *f, gassign *statement) {
  tree_code code = gimple_assign_rhs_code(statement);
  tree first = gimple_assign_rhs1(statement);
  if (gimple_assign_single_p(statement))
    return handled_component_p(first) ? reinterpretation(f, first) : operand(f, first);
  if (code == COND_EXPR)
    return selection(f, statement);
  if (TREE_CODE_CLASS(code) == tcc_comparison)
    return {comparison(f, code, first, gimple_assign_rhs2(statement)), nullptr};
  if (is_pair(TREE_TYPE(gimple_assign_lhs(statement))))
    return pair_operation(f, statement);
  return {scalar_operation(f, statement), nullptr};
}

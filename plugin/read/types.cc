/* Types and constants, and operations on values that the loop language only carries. */

#include "plugin/gcc.h"

#include "plugin/emit/emit.h"
#include "plugin/read/reader.h"

bool read_passes_by_address(tree type) {
  return AGGREGATE_TYPE_P(type) || TREE_CODE(type) == COMPLEX_TYPE;
}

/* 32 or 64 for IEEE single and double, else 0. */
static int ieee_bits(tree type) {
  if (!SCALAR_FLOAT_TYPE_P(type))
    return 0;
  if (TYPE_MODE(type) == TYPE_MODE(float_type_node))
    return 32;
  return TYPE_MODE(type) == TYPE_MODE(double_type_node) && TYPE_PRECISION(type) == 64 ? 64 : 0;
}

ir_type read_type(ir_context *ir, tree type) {
  if (VOID_TYPE_P(type))
    return ir_void();
  if (POINTER_TYPE_P(type) && ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(type))))
    return ir_pointer(ir);
  if (ieee_bits(type))
    return ir_float(ieee_bits(type));
  if (INTEGRAL_TYPE_P(type)) {
    int bits = TYPE_PRECISION(type);
    if (bits == 1 && TYPE_UNSIGNED(type))
      return ir_bool();
    if (bits == 8 || bits == 16 || bits == 32 || bits == 64)
      return TYPE_UNSIGNED(type) ? ir_unsigned(bits) : ir_signed(bits);
  }
  return ir_opaque((int)int_size_in_bytes(type) * BITS_PER_UNIT, TYPE_MAIN_VARIANT(type));
}

ir_type read_memory_type(ir_context *ir, tree type) {
  ir_type held = read_type(ir, type);
  return held.kind == IR_BOOL ? ir_unsigned((int)int_size_in_bytes(type) * BITS_PER_UNIT) : held;
}

bool is_pair(tree type) {
  return TREE_CODE(type) == COMPLEX_TYPE && ieee_bits(TREE_TYPE(type));
}

ir_type part_type(ir_context *ir, tree type) {
  return read_type(ir, is_pair(type) ? TREE_TYPE(type) : type);
}

/* ---- Opaque values */

static ir_expr *call_host(ir_context *ir, tree_code code, tree host, tree type, int count,
                          ir_expr *const *operands) {
  ir_callee callee = {};
  callee.name = get_tree_code_name(code);
  callee.host = host;
  return ir_call(ir, read_type(ir, type), ir_intern_callee(ir, &callee), count, operands);
}

ir_expr *host_operation(ir_context *ir, tree_code code, tree type, int count,
                        ir_expr *const *operands) {
  return call_host(ir, code, emit_operation(code), type, count, operands);
}

/* ---- Constants */

static double host_double(tree constant) {
  long words[2];
  real_to_target(words, TREE_REAL_CST_PTR(constant), &ieee_double_format);
  uint64_t high = (uint32_t)words[FLOAT_WORDS_BIG_ENDIAN ? 0 : 1];
  uint64_t low = (uint32_t)words[FLOAT_WORDS_BIG_ENDIAN ? 1 : 0];
  uint64_t bits = high << 32 | low;
  double result;
  memcpy(&result, &bits, sizeof result);
  return result;
}

static ir_expr *scalar_constant(ir_context *ir, tree constant) {
  ir_type type = read_type(ir, TREE_TYPE(constant));
  if (TREE_CODE(constant) == INTEGER_CST && type.kind != IR_OPAQUE)
    return ir_integer(ir, type, (int64_t)TREE_INT_CST_LOW(constant));
  if (TREE_CODE(constant) == REAL_CST && type.kind == IR_FLOAT)
    return ir_real(ir, type, host_double(constant));
  return call_host(ir, TREE_CODE(constant), constant, TREE_TYPE(constant), 0, nullptr);
}

value constant_value(ir_context *ir, tree constant) {
  if (!is_pair(TREE_TYPE(constant)))
    return {scalar_constant(ir, constant), nullptr};
  return {scalar_constant(ir, TREE_REALPART(constant)),
          scalar_constant(ir, TREE_IMAGPART(constant))};
}

ir_expr *read_constant_item(ir_context *ir, tree object, int64_t offset, ir_type type) {
  tree item_type;
  if (type.kind == IR_FLOAT)
    item_type = type.bits == 32 ? float_type_node : double_type_node;
  else if (ir_is_integer(type))
    item_type = build_nonstandard_integer_type(type.bits, type.kind == IR_UNSIGNED);
  else
    return nullptr;
  if (offset < 0 || offset + ir_type_bytes(type) > int_size_in_bytes(TREE_TYPE(object)))
    return nullptr;
  tree item = fold_const_aggregate_ref(build2(MEM_REF, item_type, build_fold_addr_expr(object),
                                              build_int_cst(ptr_type_node, offset)));
  if (!item || !CONSTANT_CLASS_P(item))
    return nullptr;
  ir_expr *constant = constant_value(ir, item).real;
  return ir_same_type(constant->type, type) ? constant : nullptr;
}

/* Conversions. Unless one instruction does it, a vector's lanes are doubled or halved a step at a
   time, since those are the steps that every target has instructions for. */

#include "plugin/emit/emitter.h"

static tree_code conversion_code(ir_type from, ir_type to) {
  if ((from.kind == IR_FLOAT) == (to.kind == IR_FLOAT))
    return NOP_EXPR;
  return to.kind == IR_FLOAT ? FLOAT_EXPR : FIX_TRUNC_EXPR;
}

static tree put_scalar_conversion(emitter *out, tree value, ir_type from, ir_type to) {
  if (to.kind == IR_BOOL)
    return put_comparison(out, NE_EXPR, value, zero_of(TREE_TYPE(value)));
  if (from.kind != IR_FLOAT && to.kind != IR_FLOAT)
    return put_cast(out, emit_type(to), value);
  if (from.kind == IR_BOOL)
    value = put_cast(out, integer_type_node, value);
  return put_operation(out, conversion_code(from, to), emit_type(to), value);
}

static tree put_lane_by_lane(emitter *out, tree value, ir_type from, ir_type to) {
  tree type = emit_type(to);
  tree *lanes = arena_array(out->memory, tree, to.lanes);
  for (int i = 0; i < to.lanes; i++)
    lanes[i] =
        put_operation(out, conversion_code(from, to), TREE_TYPE(type), put_lane(out, value, i));
  return put_vector(out, type, to.lanes, lanes);
}

/* The operation that doubles the first lanes of a vector, or halves those of two; ERROR_MARK if the
   target has none. */
static tree_code resizing_code(ir_type from, ir_type to) {
  tree_code plain = conversion_code(from, to);
  tree_code code = ERROR_MARK;
  if (to.bits == 2 * from.bits && !BYTES_BIG_ENDIAN && plain != FIX_TRUNC_EXPR)
    code = plain == NOP_EXPR ? VEC_UNPACK_LO_EXPR : VEC_UNPACK_FLOAT_LO_EXPR;
  else if (from.bits == 2 * to.bits && plain == NOP_EXPR)
    code = VEC_PACK_TRUNC_EXPR;
  else if (from.bits == 2 * to.bits && plain == FIX_TRUNC_EXPR && to.kind == IR_SIGNED)
    code = VEC_PACK_FIX_TRUNC_EXPR;
  return code != ERROR_MARK && target_supports_op_p(emit_type(from), code) ? code : ERROR_MARK;
}

/* The conversion as one instruction, if the target has that; else null. */
static tree put_instruction(emitter *out, tree value, ir_type from, ir_type to) {
  tree type = emit_type(to);
  /* Before GCC 14, a plain conversion of doubles to floats cancels against the one back. */
  bool rounds = from.kind == IR_FLOAT && to.kind == IR_FLOAT && to.bits < from.bits;
  if (lanes_of(type) != to.lanes || rounds)
    return NULL_TREE;
  tree unpadded = build_vector_type(TREE_TYPE(TREE_TYPE(value)), to.lanes);
  tree_code code;
  if (!VECTOR_MODE_P(TYPE_MODE(unpadded)) ||
      !supportable_convert_operation(conversion_code(from, to), type, unpadded, &code))
    return NULL_TREE;
  if (lanes_of(TREE_TYPE(value)) != to.lanes)
    value = put_bit_field(out, unpadded, value, 0);
  return put_operation(out, code, type, value);
}

/* A conversion that at most doubles or halves the lanes. */
static tree put_step(emitter *out, tree value, ir_type from, ir_type to) {
  if (tree converted = put_instruction(out, value, from, to))
    return converted;
  tree type = emit_type(to);
  if (lanes_of(type) == lanes_of(TREE_TYPE(value)))
    return put_call(out, gimple_build_call_internal(IFN_VEC_CONVERT, 1, value), type);
  tree_code code = resizing_code(from, to);
  if (code == ERROR_MARK)
    return put_lane_by_lane(out, value, from, to);
  return put_operation(out, code, type, value, to.bits < from.bits ? value : NULL_TREE);
}

static ir_type resized(ir_type type, ir_kind kind, int bits) {
  type.kind = kind;
  type.bits = bits;
  return type;
}

static tree put_integer_conversion(emitter *out, tree value, ir_type from, ir_type to) {
  if (from.bits == to.bits)
    return put_view(out, emit_type(to), value);
  if (tree converted = put_instruction(out, value, from, resized(from, from.kind, to.bits)))
    return put_view(out, emit_type(to), converted);
  ir_type next = resized(from, from.kind, from.bits < to.bits ? 2 * from.bits : from.bits / 2);
  return put_integer_conversion(out, put_step(out, value, from, next), next, to);
}

static tree put_mask_conversion(emitter *out, tree mask, ir_type from, ir_type to) {
  tree type = emit_type(to);
  if (!gcc_selects_across_widths && from.bits != to.bits && is_bit_mask(TREE_TYPE(mask)))
    mask = put_hidden_mask(out, mask);
  if (useless_type_conversion_p(type, TREE_TYPE(mask)))
    return mask;
  if (is_bit_mask(type) && is_bit_mask(TREE_TYPE(mask)))
    return put_mask_from_bits(out, type, put_mask_bits(out, mask));
  tree numbers = put_mask_numbers(out, mask, from);
  numbers = put_integer_conversion(out, numbers, mask_number_type(from), mask_number_type(to));
  return put_mask_from_numbers(out, numbers);
}

static tree put_zero_or_one(emitter *out, tree mask, ir_type from, ir_type to) {
  tree type = emit_type(to);
  mask = put_mask_conversion(out, mask, from, resized(to, IR_BOOL, to.bits));
  return put_select(out, mask, build_one_cst(type), zero_of(type));
}

/* A type by way of which the conversion is exact and has instructions; FROM if it needs none. */
static ir_type type_between(ir_type from, ir_type to) {
  if ((from.kind != IR_FLOAT && from.bits < 32) || (to.kind != IR_FLOAT && to.bits < 32))
    return resized(from, IR_SIGNED, 32);
  if (from.kind == IR_FLOAT && to.kind != IR_FLOAT && from.bits < to.bits)
    return resized(from, IR_FLOAT, to.bits);
  return from;
}

tree put_conversion(emitter *out, tree value, ir_type from, ir_type to) {
  if (to.lanes == 1)
    return put_scalar_conversion(out, value, from, to);
  if (to.kind == IR_BOOL) {
    if (from.kind != IR_BOOL)
      value = put_comparison(out, NE_EXPR, value, zero_of(TREE_TYPE(value)));
    return put_mask_conversion(out, value, resized(from, IR_BOOL, from.bits), to);
  }
  if (from.kind == IR_BOOL)
    return put_zero_or_one(out, value, from, to);
  if (from.kind != IR_FLOAT && to.kind != IR_FLOAT)
    return put_integer_conversion(out, value, from, to);
  ir_type between = type_between(from, to);
  if (ir_same_type(between, from))
    return put_step(out, value, from, to);
  return put_conversion(out, put_conversion(out, value, from, between), between, to);
}

tree evaluate_packed(emitter *out, ir_expr *e) {
  if (e->operand_count != 2 || e->operands[0]->op != IR_CONVERT || e->operands[1]->op != IR_CONVERT)
    return NULL_TREE;
  ir_expr *low = e->operands[0]->operands[0];
  ir_expr *high = e->operands[1]->operands[0];
  ir_type from = low->type;
  if (!ir_same_type(from, high->type) || from.bits != 2 * e->type.bits ||
      from.bits * from.lanes < SHORTEST_VECTOR_BITS || from.lanes == 1 ||
      (from.kind == IR_BOOL) != (e->type.kind == IR_BOOL))
    return NULL_TREE;
  tree type = emit_type(e->type);
  bool masks = from.kind == IR_BOOL;
  if (masks && (is_bit_mask(type) || is_bit_mask(emit_type(from))))
    return NULL_TREE;
  tree_code code = resizing_code(from, e->type);
  if (code == ERROR_MARK)
    return NULL_TREE;
  tree first = value_of(out, low);
  return put_operation(out, code, type, first, value_of(out, high));
}

/* Vectors of truth values. GCC gives them one of two forms, by the target: a bit for each lane, or
   a vector whose lanes are 0 or -1. */

#include "plugin/emit/emitter.h"

bool is_bit_mask(tree type) {
  return SCALAR_INT_MODE_P(TYPE_MODE(type));
}

static tree bits_type(tree mask_type) {
  return build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(mask_type)), true);
}

tree put_mask_bits(emitter *out, tree mask) {
  return put_view(out, bits_type(TREE_TYPE(mask)), mask);
}

tree put_mask_from_bits(emitter *out, tree type, tree bits) {
  bits = put_cast(out, bits_type(type), bits);
  tree bits_tree_type = TREE_TYPE(bits);
  /* GCC takes the bits past the last lane to be clear. */
  if (lanes_of(type) < (int)TYPE_PRECISION(bits_tree_type))
    bits = put_operation(out, BIT_AND_EXPR, bits_tree_type, bits,
                         integer_of(bits_tree_type, (1 << lanes_of(type)) - 1));
  return put_view(out, type, bits);
}

ir_type mask_number_type(ir_type type) {
  type.kind = IR_SIGNED;
  return type;
}

tree put_mask_numbers(emitter *out, tree mask, ir_type type) {
  tree numbers = emit_type(mask_number_type(type));
  if (!is_bit_mask(TREE_TYPE(mask)))
    return put_view(out, numbers, mask);
  return put_select(out, mask, integer_of(numbers, -1), zero_of(numbers));
}

tree put_mask_from_numbers(emitter *out, tree numbers) {
  tree type = truth_type_for(TREE_TYPE(numbers));
  if (!is_bit_mask(type))
    return put_view(out, type, numbers);
  return put_comparison(out, NE_EXPR, numbers, zero_of(TREE_TYPE(numbers)));
}

tree put_trimmed_mask(emitter *out, tree mask, ir_type type) {
  tree mask_type = TREE_TYPE(mask);
  int lanes = lanes_of(mask_type);
  if (lanes == type.lanes)
    return mask;
  tree_vector_builder used(mask_type, lanes, 1);
  for (int i = 0; i < lanes; i++)
    used.quick_push(integer_of(TREE_TYPE(mask_type), i < type.lanes ? -1 : 0));
  return put_operation(out, BIT_AND_EXPR, mask_type, mask, used.build());
}

static tree put_or_of_words(emitter *out, tree vector) {
  int count = (int)(tree_to_uhwi(TYPE_SIZE(TREE_TYPE(vector))) / 64);
  tree words = put_view(out, emit_type(ir_with_lanes(ir_unsigned(64), count)), vector);
  tree all = put_lane(out, words, 0);
  for (int i = 1; i < count; i++)
    all = put_operation(out, BIT_IOR_EXPR, TREE_TYPE(all), all, put_lane(out, words, i));
  return all;
}

tree put_any_lane(emitter *out, tree mask, ir_type type) {
  if (type.lanes == 1)
    return mask;
  tree bits;
  if (is_bit_mask(TREE_TYPE(mask))) {
    bits = put_mask_bits(out, mask);
    if (type.lanes < (int)TYPE_PRECISION(TREE_TYPE(bits)))
      bits = put_operation(out, BIT_AND_EXPR, TREE_TYPE(bits), bits,
                           integer_of(TREE_TYPE(bits), (1 << type.lanes) - 1));
  } else {
    tree numbers = put_mask_numbers(out, put_trimmed_mask(out, mask, type), type);
    bits = put_byte_signs(out, numbers);
    if (!bits)
      bits = put_or_of_words(out, numbers);
  }
  return put_comparison(out, NE_EXPR, bits, zero_of(TREE_TYPE(bits)));
}

/* Operations that move lanes: splats, building a vector, taking part of one, and shuffles. */

#include "plugin/emit/emitter.h"

tree put_bit_field(emitter *out, tree type, tree vector, int first_bit) {
  if (TREE_CODE(vector) != SSA_NAME)
    vector = put_single(out, vector);
  return put_single(out,
                    build3(BIT_FIELD_REF, type, vector, TYPE_SIZE(type), bitsize_int(first_bit)));
}

tree put_lane(emitter *out, tree vector, int lane) {
  tree type = TREE_TYPE(TREE_TYPE(vector));
  return put_bit_field(out, type, vector, lane * (int)tree_to_uhwi(TYPE_SIZE(type)));
}

tree put_vector(emitter *out, tree type, int count, const tree *parts) {
  bool of_scalars = !VECTOR_TYPE_P(TREE_TYPE(parts[0]));
  vec<constructor_elt, va_gc> *items = nullptr;
  bool constant = true;
  for (int i = 0; i < count; i++) {
    tree part = of_scalars ? put_cast(out, TREE_TYPE(type), parts[i]) : parts[i];
    CONSTRUCTOR_APPEND_ELT(items, NULL_TREE, part);
    constant &= CONSTANT_CLASS_P(part);
  }
  for (int i = count; of_scalars && i < lanes_of(type); i++)
    CONSTRUCTOR_APPEND_ELT(items, NULL_TREE, zero_of(TREE_TYPE(type)));
  if (constant)
    return build_vector_from_ctor(type, items);
  return put_single(out, build_constructor(type, items));
}

/* POSITION gives each lane's place in A and B joined. */
static tree put_permutation(emitter *out, tree a, tree b, const int *position) {
  tree type = TREE_TYPE(a);
  int lanes = lanes_of(type);
  tree order_type = emit_type(ir_with_lanes(ir_unsigned((int)element_precision(type)), lanes));
  tree_vector_builder order(order_type, lanes, 1);
  for (int i = 0; i < lanes; i++)
    order.quick_push(integer_of(TREE_TYPE(order_type), position[i]));
  return put_operation(out, VEC_PERM_EXPR, type, a, b, order.build());
}

/* Moves lane FIRST of VECTOR to the front, and those after it along. */
static tree put_shifted_lanes(emitter *out, tree vector, int first) {
  if (first == 0)
    return vector;
  int lanes = lanes_of(TREE_TYPE(vector));
  int *position = arena_array(out->memory, int, lanes);
  for (int i = 0; i < lanes; i++)
    position[i] = first + i;
  return put_permutation(out, vector, zero_of(TREE_TYPE(vector)), position);
}

static tree put_extraction(emitter *out, tree vector, ir_type type, int first) {
  tree result_type = emit_type(type);
  if (type.lanes == 1)
    return put_cast(out, result_type, put_lane(out, vector, first));
  int held = lanes_of(result_type);
  if (first % held + type.lanes > held) {
    vector = put_shifted_lanes(out, vector, first);
    first = 0;
  }
  if (held < lanes_of(TREE_TYPE(vector)))
    vector = put_bit_field(out, result_type, vector, (first - first % held) * type.bits);
  return put_shifted_lanes(out, vector, first % held);
}

static tree evaluate_mask_extraction(emitter *out, ir_expr *e) {
  ir_type whole = e->operands[0]->type;
  tree mask = value_of(out, e->operands[0]);
  tree type = emit_type(e->type);
  if (is_bit_mask(TREE_TYPE(mask)) && is_bit_mask(type)) {
    tree bits = put_mask_bits(out, mask);
    tree bits_type = TREE_TYPE(bits);
    bits =
        put_operation(out, RSHIFT_EXPR, bits_type, bits, integer_of(integer_type_node, e->integer));
    if (e->type.lanes > 1)
      return put_mask_from_bits(out, type, bits);
    bits = put_operation(out, BIT_AND_EXPR, bits_type, bits, integer_of(bits_type, 1));
    return put_comparison(out, NE_EXPR, bits, zero_of(bits_type));
  }
  ir_type part = ir_with_lanes(mask_number_type(whole), e->type.lanes);
  tree numbers = put_extraction(out, put_mask_numbers(out, mask, whole), part, (int)e->integer);
  if (e->type.lanes > 1)
    return put_mask_from_numbers(out, numbers);
  return put_comparison(out, NE_EXPR, numbers, zero_of(TREE_TYPE(numbers)));
}

/* Joins COUNT scalars or vectors into one of TYPE, which is not a mask. */
static tree put_joined(emitter *out, ir_type type, int count, tree *parts) {
  int part_bits = type.bits * type.lanes / count;
  /* GCC would join more than two vectors by way of memory. */
  if (count < type.lanes && count > 2 && part_bits * count > SHORTEST_VECTOR_BITS) {
    ir_type half = ir_with_lanes(type, type.lanes / 2);
    tree halves[] = {put_joined(out, half, count / 2, parts),
                     put_joined(out, half, count / 2, parts + count / 2)};
    return put_joined(out, type, 2, halves);
  }
  if (count == type.lanes || part_bits >= SHORTEST_VECTOR_BITS)
    return put_vector(out, emit_type(type), count, parts);
  tree words = emit_type(ir_with_lanes(ir_unsigned(part_bits), 2));
  for (int i = 0; i < count; i++)
    parts[i] = put_lane(out, put_view(out, words, parts[i]), 0);
  tree joined =
      put_vector(out, emit_type(ir_with_lanes(ir_unsigned(part_bits), count)), count, parts);
  return put_view(out, emit_type(type), joined);
}

static tree put_joined_bits(emitter *out, ir_type type, int count, const tree *parts) {
  int lanes = type.lanes / count;
  tree bits_type = emit_type(ir_unsigned(MAX(type.lanes, BITS_PER_UNIT)));
  tree joined = zero_of(bits_type);
  for (int i = 0; i < count; i++) {
    tree bits = put_cast(out, bits_type, put_mask_bits(out, parts[i]));
    bits = put_operation(out, BIT_AND_EXPR, bits_type, bits,
                         integer_of(bits_type, (INT64_C(1) << lanes) - 1));
    bits = put_operation(out, LSHIFT_EXPR, bits_type, bits,
                         integer_of(integer_type_node, (int64_t)i * lanes));
    joined = put_operation(out, BIT_IOR_EXPR, bits_type, bits, joined);
  }
  return put_mask_from_bits(out, emit_type(type), joined);
}

/* The number that stands for a truth value, or for a mask of TYPE, in a mask with BITS a lane. */
static tree put_truth_number(emitter *out, tree truth, ir_type type, int bits) {
  if (type.lanes > 1)
    return put_mask_numbers(out, truth, type);
  tree number = emit_type(ir_signed(bits));
  return put_operation(out, NEGATE_EXPR, number, put_cast(out, number, truth));
}

static tree evaluate_vector(emitter *out, ir_expr *e) {
  if (tree packed = evaluate_packed(out, e))
    return packed;
  int count = e->operand_count;
  tree *parts = arena_array(out->memory, tree, count);
  for (int i = 0; i < count; i++)
    parts[i] = value_of(out, e->operands[i]);
  if (e->type.kind != IR_BOOL)
    return put_joined(out, e->type, count, parts);
  if (count < e->type.lanes && is_bit_mask(emit_type(e->type)) && is_bit_mask(TREE_TYPE(parts[0])))
    return put_joined_bits(out, e->type, count, parts);
  for (int i = 0; i < count; i++)
    parts[i] = put_truth_number(out, parts[i], e->operands[i]->type, e->type.bits);
  return put_mask_from_numbers(out, put_joined(out, mask_number_type(e->type), count, parts));
}

static tree put_splat(emitter *out, ir_type type, tree scalar) {
  tree vector_type = emit_type(type);
  tree vector = build_vector_from_val(vector_type, put_cast(out, TREE_TYPE(vector_type), scalar));
  return CONSTANT_CLASS_P(vector) ? vector : put_single(out, vector);
}

static tree evaluate_splat(emitter *out, ir_expr *e) {
  tree scalar = value_of(out, e->operands[0]);
  if (e->type.kind != IR_BOOL)
    return put_splat(out, e->type, scalar);
  tree number = put_truth_number(out, scalar, ir_bool(), e->type.bits);
  return put_mask_from_numbers(out, put_splat(out, mask_number_type(e->type), number));
}

static tree evaluate_shuffle(emitter *out, ir_expr *e) {
  ir_type source = e->operands[0]->type;
  tree a = value_of(out, e->operands[0]);
  tree b = value_of(out, e->operands[1]);
  bool masks = source.kind == IR_BOOL;
  if (masks) {
    a = put_mask_numbers(out, a, source);
    b = put_mask_numbers(out, b, source);
  }
  int held = lanes_of(TREE_TYPE(a));
  int *position = arena_array(out->memory, int, held);
  for (int i = 0; i < held; i++) {
    int wanted = (int)e->operands[2]->operands[i % e->type.lanes]->integer;
    position[i] = wanted < source.lanes ? wanted : wanted - source.lanes + held;
  }
  tree result = put_permutation(out, a, b, position);
  result = put_extraction(out, result, masks ? mask_number_type(e->type) : e->type, 0);
  return masks ? put_mask_from_numbers(out, result) : result;
}

tree evaluate_lanes(emitter *out, ir_expr *e) {
  switch (e->op) {
  case IR_SPLAT:
    return evaluate_splat(out, e);
  case IR_VECTOR:
    return evaluate_vector(out, e);
  case IR_SHUFFLE:
    return evaluate_shuffle(out, e);
  default:
    if (e->type.kind == IR_BOOL)
      return evaluate_mask_extraction(out, e);
    return put_extraction(out, value_of(out, e->operands[0]), e->type, (int)e->integer);
  }
}

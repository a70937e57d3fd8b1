/* Loads and stores. The loop language knows neither C's types nor alignment, so each access may
   touch any type at any address. Only its alias class tells GCC what it cannot touch. */

#include "plugin/emit/emitter.h"

static tree any_pointer_type() {
  return build_pointer_type_for_mode(char_type_node, ptr_mode, true);
}

tree memory_at(tree type, tree address, int64_t offset, int alias_class) {
  tree reference = build2(MEM_REF, build_aligned_type(type, BITS_PER_UNIT), unshare_expr(address),
                          build_int_cst(any_pointer_type(), offset));
  TREE_NO_WARNING(reference) = 1;
  if (alias_class > 0 && alias_class <= USHRT_MAX) {
    MR_DEPENDENCE_CLIQUE(reference) = ALIAS_CLIQUE;
    MR_DEPENDENCE_BASE(reference) = alias_class;
  }
  return reference;
}

static tree put_address(emitter *out, ir_expr *address) {
  tree value = value_of(out, address);
  bool usable = TREE_CODE(value) == SSA_NAME || DECL_P(value);
  return usable ? value : put_single(out, value);
}

/* A constant that is added last goes into the reference itself. */
static tree reference_to(emitter *out, tree type, ir_expr *address, ir_access access) {
  int64_t offset = 0;
  if (address->op == IR_ADD && address->operands[1]->op == IR_CONSTANT) {
    offset = address->operands[1]->integer;
    address = address->operands[0];
  }
  return memory_at(type, put_address(out, address), offset, access.alias_class);
}

static bool is_padded(ir_type type) {
  return type.lanes > 1 && type.bits * type.lanes < SHORTEST_VECTOR_BITS;
}

/* One number with all the bits of a padded vector. */
static ir_type word_for(ir_type type) {
  return ir_unsigned(type.bits * type.lanes);
}

/* A masked access has the byte alignment and the alias set of its second argument. */
static tree masked_access_kind() {
  return build_int_cst(any_pointer_type(), BITS_PER_UNIT);
}

static tree put_masked_load(emitter *out, tree type, tree address, tree mask) {
  if (tree own = put_zeroing_load(out, type, address, mask))
    return own;
  return put_call(out, build_masked_load(address, masked_access_kind(), mask, type), type);
}

tree put_load(emitter *out, ir_expr *load, tree mask) {
  tree type = emit_type(load->type);
  ir_expr *address = load->operands[0];
  if (mask) {
    mask = put_trimmed_mask(out, mask, load->type);
    return put_masked_load(out, type, put_address(out, address), mask);
  }
  if (!is_padded(load->type)) {
    tree value = put_single(out, reference_to(out, type, address, load->access));
    return table_get(&out->shared_vectors, load) ? put_in_register(out, value) : value;
  }
  ir_type word = word_for(load->type);
  tree bits = put_single(out, reference_to(out, emit_type(word), address, load->access));
  return put_view(out, type, put_vector(out, emit_type(ir_with_lanes(word, 2)), 1, &bits));
}

void put_store(emitter *out, const ir_stmt *store, tree mask) {
  ir_type type = store->value->type;
  tree value = value_of(out, store->value);
  if (mask) {
    mask = put_trimmed_mask(out, mask, type);
    tree address = put_address(out, store->address);
    put_call(
        out,
        gimple_build_call_internal(IFN_MASK_STORE, 4, address, masked_access_kind(), mask, value),
        void_type_node);
    return;
  }
  if (is_padded(type)) {
    type = word_for(type);
    value = put_lane(out, put_view(out, emit_type(ir_with_lanes(type, 2)), value), 0);
  }
  tree place = reference_to(out, emit_type(type), store->address, store->access);
  if (store->access.bypasses_cache)
    put_uncached_store(out, place, value);
  else
    put_assignment(out, place, value);
}

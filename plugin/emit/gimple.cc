/* Appends single GIMPLE statements to the function that is being written. Temporaries are
   anonymous SSA names, as the gimplifier's are, which spares GCC the work of renaming them. */

#include "plugin/emit/emitter.h"

void put(emitter *out, gimple *statement) {
  gimple_set_location(statement, out->location);
  /* The user's own code has been warned about; ours has paths that GCC cannot see are dead. */
  gimple_set_no_warning(statement, true);
  gimple_seq_add_stmt_without_update(&out->body, statement);
}

tree new_local(tree type, const char *name) {
  tree local = create_tmp_var(type, name);
  TREE_NO_WARNING(local) = 1;
  return local;
}

static tree new_temporary(tree type) {
  return is_gimple_reg_type(type) ? make_ssa_name(type) : new_local(type, nullptr);
}

void put_assignment(emitter *out, tree target, tree value) {
  put(out, gimple_build_assign(target, value));
}

tree put_operation(emitter *out, tree_code code, tree type, tree a, tree b, tree c) {
  tree result = new_temporary(type);
  put(out, gimple_build_assign(result, code, a, b, c));
  return result;
}

tree put_single(emitter *out, tree value) {
  tree result = new_temporary(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
  put_assignment(out, result, value);
  return result;
}

tree put_call(emitter *out, gcall *call, tree type) {
  tree result = VOID_TYPE_P(type) ? NULL_TREE : new_temporary(TYPE_MAIN_VARIANT(type));
  gimple_call_set_lhs(call, result);
  gimple_call_set_nothrow(call, true);
  put(out, call);
  return result;
}

tree put_cast(emitter *out, tree type, tree value) {
  tree from = TREE_TYPE(value);
  if (useless_type_conversion_p(type, from))
    return value;
  if (VECTOR_TYPE_P(type) || AGGREGATE_TYPE_P(type))
    return put_view(out, type, value);
  if (TREE_CODE(value) == INTEGER_CST)
    return wide_int_to_tree(type, wi::to_widest(value));
  /* GIMPLE lets a pointer convert only to and from an integer of its own size. */
  if (POINTER_TYPE_P(type) != POINTER_TYPE_P(from) && TYPE_PRECISION(type) != TYPE_PRECISION(from))
    value = put_operation(out, NOP_EXPR, pointer_sized_int_node, value);
  return put_operation(out, NOP_EXPR, type, value);
}

tree put_view(emitter *out, tree type, tree value) {
  if (useless_type_conversion_p(type, TREE_TYPE(value)))
    return value;
  if (is_gimple_reg_type(TREE_TYPE(value)) && TREE_CODE(value) != SSA_NAME)
    value = put_single(out, value);
  return put_single(out, build1(VIEW_CONVERT_EXPR, type, value));
}

tree put_comparison(emitter *out, tree_code code, tree a, tree b) {
  return put_operation(out, code, truth_type_for(TREE_TYPE(a)), a, b);
}

static tree put_branching_select(emitter *out, tree condition, tree if_true, tree if_false) {
  tree result = new_local(TREE_TYPE(if_true), nullptr);
  tree otherwise = new_label(out);
  tree done = new_label(out);
  put_jump_unless(out, condition, otherwise);
  put_assignment(out, result, if_true);
  put_jump(out, done);
  put_label(out, otherwise);
  put_assignment(out, result, if_false);
  put_label(out, done);
  return result;
}

tree put_select(emitter *out, tree condition, tree if_true, tree if_false) {
  tree type = TREE_TYPE(if_true);
  if (VECTOR_TYPE_P(TREE_TYPE(condition)))
    return put_operation(out, VEC_COND_EXPR, type, condition, if_true, if_false);
  if (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type))
    return put_operation(out, COND_EXPR, type, condition, if_true, if_false);
  return put_branching_select(out, condition, if_true, if_false);
}

tree new_label(emitter *out) {
  return create_artificial_label(out->location);
}

void put_label(emitter *out, tree label) {
  put(out, gimple_build_label(label));
}

void put_jump(emitter *out, tree label) {
  put(out, gimple_build_goto(label));
}

void put_jump_unless(emitter *out, tree condition, tree label) {
  tree next = new_label(out);
  put(out, gimple_build_cond(NE_EXPR, condition, boolean_false_node, next, label));
  put_label(out, next);
}

tree zero_of(tree type) {
  return AGGREGATE_TYPE_P(type) ? build_constructor(type, nullptr) : build_zero_cst(type);
}

tree integer_of(tree type, int64_t value) {
  if (VECTOR_TYPE_P(type))
    return build_vector_from_val(type, integer_of(TREE_TYPE(type), value));
  return TYPE_UNSIGNED(type) ? build_int_cstu(type, value) : build_int_cst(type, value);
}

int lanes_of(tree vector_type) {
  return (int)TYPE_VECTOR_SUBPARTS(vector_type).to_constant();
}

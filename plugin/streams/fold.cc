/* The operations that reductions and scatters fold with. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"

bool fold_applies(stream_fold fold, tree type) {
  switch (fold) {
  case STREAM_FOLD_ADD:
  case STREAM_FOLD_MUL:
    return (INTEGRAL_TYPE_P(type) && TREE_CODE(type) != BOOLEAN_TYPE) ||
           SCALAR_FLOAT_TYPE_P(type) || COMPLEX_FLOAT_TYPE_P(type);
  case STREAM_FOLD_MIN:
  case STREAM_FOLD_MAX:
    return INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type);
  default:
    return INTEGRAL_TYPE_P(type);
  }
}

static tree extreme(tree type, bool greatest) {
  if (INTEGRAL_TYPE_P(type))
    return wide_int_to_tree(type, greatest ? wi::max_value(TYPE_PRECISION(type), TYPE_SIGN(type))
                                           : wi::min_value(TYPE_PRECISION(type), TYPE_SIGN(type)));
  REAL_VALUE_TYPE value;
  if (HONOR_INFINITIES(type))
    real_inf(&value);
  else
    real_maxval(&value, 0, TYPE_MODE(type));
  return build_real(type, greatest ? value : real_value_negate(&value));
}

tree fold_identity(stream_fold fold, tree type) {
  switch (fold) {
  case STREAM_FOLD_ADD:
    if (COMPLEX_FLOAT_TYPE_P(type))
      return build_complex(type, fold_identity(fold, TREE_TYPE(type)),
                           fold_identity(fold, TREE_TYPE(type)));
    return INTEGRAL_TYPE_P(type) ? build_zero_cst(type)
                                 : build_real(type, real_value_negate(&dconst0));
  case STREAM_FOLD_MUL:
    return build_one_cst(type);
  case STREAM_FOLD_MIN:
  case STREAM_FOLD_MAX:
    return extreme(type, fold == STREAM_FOLD_MIN);
  case STREAM_FOLD_AND:
    return build_all_ones_cst(type);
  default:
    return build_zero_cst(type);
  }
}

static tree compare(tree_code code, tree a, tree b) {
  return build2(code, boolean_type_node, unshare_expr(a), unshare_expr(b));
}

/* By copysign, which unlike signbit has a vector form. */
static tree is_negative(tree value) {
  bool is_float = TYPE_MAIN_VARIANT(TREE_TYPE(value)) == float_type_node;
  tree type = is_float ? float_type_node : double_type_node;
  tree sign =
      build_call_expr(builtin_decl_explicit(is_float ? BUILT_IN_COPYSIGNF : BUILT_IN_COPYSIGN), 2,
                      build_one_cst(type), fold_convert(type, unshare_expr(value)));
  return compare(LT_EXPR, sign, build_zero_cst(type));
}

/* Skips a NaN on either side, and puts -0 below +0. */
static tree real_extreme(bool greatest, tree total, tree value) {
  tree wins = compare(greatest ? GT_EXPR : LT_EXPR, value, total);
  tree wins_tie = build2(TRUTH_AND_EXPR, boolean_type_node, compare(EQ_EXPR, value, total),
                         is_negative(greatest ? total : value));
  for (tree reason : {wins_tie, compare(NE_EXPR, total, total)})
    wins = build2(TRUTH_OR_EXPR, boolean_type_node, wins, reason);
  return build3(COND_EXPR, TREE_TYPE(total), wins, unshare_expr(value), unshare_expr(total));
}

tree fold_expression(stream_fold fold, tree total, tree value) {
  static const tree_code codes[] = {ERROR_MARK, PLUS_EXPR,    MULT_EXPR,    MIN_EXPR,
                                    MAX_EXPR,   BIT_AND_EXPR, BIT_IOR_EXPR, BIT_XOR_EXPR};
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(total));
  bool is_extreme = fold == STREAM_FOLD_MIN || fold == STREAM_FOLD_MAX;
  if (is_extreme && SCALAR_FLOAT_TYPE_P(type))
    return real_extreme(fold == STREAM_FOLD_MAX, total, value);
  tree_code code = codes[fold];

  /* A regrouped sum may overflow where the sum in order does not, so it has to wrap. */
  tree working = (code == PLUS_EXPR || code == MULT_EXPR) && INTEGRAL_TYPE_P(type)
                     ? unsigned_type_for(type)
                     : type;
  return fold_convert(type, build2(code, working, fold_convert(working, unshare_expr(total)),
                                   fold_convert(working, unshare_expr(value))));
}

static tree build_fold_function(location_t where, tree type, int64_t items, stream_fold fold,
                                tree combiner) {
  tree pointer_type = build_qualified_type(ptr_type_node, TYPE_QUAL_RESTRICT);
  auto_vec<tree> parameters;
  parameters.safe_push(front_parameter(where, "count", size_type_node));
  parameters.safe_push(front_parameter(where, "totals", pointer_type));
  parameters.safe_push(front_parameter(where, "values", pointer_type));
  const char *symbol = unique_symbol("sclk.fold");
  tree function = front_declare_function(where, symbol, symbol, void_type_node, parameters, false);
  tree counter = front_local(function, "item", sizetype);
  tree total = item_at(type, parameters[1], counter);
  tree value = item_at(type, parameters[2], counter);
  tree result = combiner ? build_call_expr_loc(where, combiner, 2, unshare_expr(total), value)
                         : fold_expression(fold, total, value);
  tree count = size_binop(MULT_EXPR, fold_convert(sizetype, parameters[0]), size_int(items));
  front_define_function(function,
                        counted_loop(counter, count, assignment(total, result), !combiner));
  return function;
}

tree fold_function(location_t where, tree item_type, int64_t items, stream_fold fold,
                   tree combiner) {
  struct built {
    tree type;
    int64_t items;
    stream_fold fold;
    tree combiner;
    tree function;
  };
  static vec<built> functions;
  tree type = TYPE_MAIN_VARIANT(item_type);
  for (const built &b : functions)
    if (b.type == type && b.items == items && b.fold == fold && b.combiner == combiner)
      return build_fold_addr_expr(b.function);
  tree function = build_fold_function(where, type, items, fold, combiner);
  functions.safe_push({front_keep(type), items, fold, combiner, function});
  return build_fold_addr_expr(function);
}

tree fold_in_order(location_t where, tree type, tree combiner) {
  type = TYPE_MAIN_VARIANT(type);
  auto_vec<tree> parameters;
  parameters.safe_push(front_parameter(where, "count", size_type_node));
  for (const char *name : {"total", "values", "flags"})
    parameters.safe_push(front_parameter(where, name, ptr_type_node));
  const char *symbol = unique_symbol("sclk.fold");
  tree function = front_declare_function(where, symbol, symbol, void_type_node, parameters, false);
  tree counter = front_local(function, "item", sizetype);
  tree total = front_local(function, "so_far", type);
  tree is_made =
      build2(NE_EXPR, boolean_type_node, item_at(unsigned_char_type_node, parameters[3], counter),
             build_zero_cst(unsigned_char_type_node));
  tree next = build_call_expr_loc(where, combiner, 2, total, item_at(type, parameters[2], counter));
  tree body = NULL_TREE;
  for (tree statement :
       {assignment(total, item_at(type, parameters[1], size_zero_node)),
        counted_loop(counter, parameters[0], when(is_made, assignment(total, next))),
        assignment(item_at(type, parameters[1], size_zero_node), total)})
    append_to_statement_list(statement, &body);
  front_define_function(function, body);
  cgraph_node::get(function)->force_output = true;
  return front_keep(address_of(function));
}

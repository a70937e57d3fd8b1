/* Works out expressions over constants, counters and tables, at every level of optimisation. */

#include "plugin/gcc.h"

#include "plugin/equations/equations.h"

static tree fold_table(constant_names names, tree expression) {
  if (DECL_P(expression))
    return names.value_of(names.data, expression);
  if (TREE_CODE(expression) != ARRAY_REF && TREE_CODE(expression) != COMPONENT_REF)
    return NULL_TREE;
  tree table = fold_table(names, TREE_OPERAND(expression, 0));
  tree key = TREE_OPERAND(expression, 1);
  if (table && TREE_CODE(expression) == ARRAY_REF)
    key = fold_constants(names, key);
  return constant_item(expression, table, key);
}

static bool assigns_anything(tree expression) {
  bool found = false;
  each_part(&expression, [&](tree *part, int *) {
    found |= TREE_CODE(*part) == MODIFY_EXPR || is_step(TREE_CODE(*part));
  });
  return found;
}

/* One operand of && or || can settle it. */
static tree fold_connective(constant_names names, tree expression) {
  tree_code code = TREE_CODE(expression);
  bool settles = code == TRUTH_ORIF_EXPR || code == TRUTH_OR_EXPR;
  tree first = fold_constants(names, TREE_OPERAND(expression, 0));
  if (first && integer_nonzerop(first) == settles)
    return first;
  tree second = fold_constants(names, TREE_OPERAND(expression, 1));
  bool is_known = first || (second && integer_nonzerop(second) == settles &&
                            !TREE_SIDE_EFFECTS(TREE_OPERAND(expression, 0)));
  return is_known ? second : NULL_TREE;
}

static tree fold_operator(constant_names names, tree expression) {
  tree_code code = TREE_CODE(expression);
  if (!UNARY_CLASS_P(expression) && !BINARY_CLASS_P(expression) && !truth_value_p(code))
    return NULL_TREE;
  tree first = fold_constants(names, TREE_OPERAND(expression, 0));
  if (!first || TREE_OPERAND_LENGTH(expression) == 1)
    return first ? fold_unary(code, TREE_TYPE(expression), first) : NULL_TREE;
  tree second = fold_constants(names, TREE_OPERAND(expression, 1));
  return second ? fold_binary(code, TREE_TYPE(expression), first, second) : NULL_TREE;
}

static tree fold_any(constant_names names, tree expression) {
  switch (TREE_CODE(expression)) {
  case SAVE_EXPR:
  case NON_LVALUE_EXPR:
    return fold_constants(names, TREE_OPERAND(expression, 0));
  case COMPOUND_EXPR: /* A sanitizer puts its test first. */
    if (tree value = fold_constants(names, TREE_OPERAND(expression, 1)))
      return assigns_anything(TREE_OPERAND(expression, 0)) ? NULL_TREE : value;
    return NULL_TREE;
  case COND_EXPR:
    if (tree truth = fold_constants(names, COND_EXPR_COND(expression)))
      return fold_constants(names, TREE_OPERAND(expression, integer_zerop(truth) ? 2 : 1));
    return NULL_TREE;
  case TRUTH_ANDIF_EXPR:
  case TRUTH_AND_EXPR:
  case TRUTH_ORIF_EXPR:
  case TRUTH_OR_EXPR:
    return fold_connective(names, expression);
  default:
    return DECL_P(expression) || REFERENCE_CLASS_P(expression) ? fold_table(names, expression)
                                                               : fold_operator(names, expression);
  }
}

tree fold_constants(constant_names names, tree expression) {
  if (TREE_CODE(expression) == INTEGER_CST || TREE_CODE(expression) == REAL_CST)
    return expression;
  tree type = TREE_TYPE(expression);
  if (!type || !(INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type) || POINTER_TYPE_P(type)))
    return NULL_TREE;
  tree value = fold_any(names, expression);
  value = value ? tree_strip_nop_conversions(value) : NULL_TREE;
  if (!value || (TREE_CODE(value) != INTEGER_CST && TREE_CODE(value) != REAL_CST))
    return NULL_TREE;
  value = fold_convert(type, value);
  return TREE_OVERFLOW_P(value) ? drop_tree_overflow(value) : value;
}

/* Counters and initialisers, for unrolling statements into equations. */

#include "plugin/gcc.h"

#include "plugin/equations/equations.h"

bool is_step(tree_code code) {
  return code == PREINCREMENT_EXPR || code == POSTINCREMENT_EXPR || code == PREDECREMENT_EXPR ||
         code == POSTDECREMENT_EXPR;
}

tree value_after_step(tree step) {
  tree variable = TREE_OPERAND(step, 0);
  bool up = TREE_CODE(step) == PREINCREMENT_EXPR || TREE_CODE(step) == POSTINCREMENT_EXPR;
  tree_code code = POINTER_TYPE_P(TREE_TYPE(variable)) ? POINTER_PLUS_EXPR
                   : up                                ? PLUS_EXPR
                                                       : MINUS_EXPR;
  tree amount = TREE_OPERAND(step, 1);
  if (code == POINTER_PLUS_EXPR)
    amount = fold_build1(up ? NOP_EXPR : NEGATE_EXPR, sizetype, fold_convert(sizetype, amount));
  return build2(code, TREE_TYPE(variable), variable, amount);
}

static bool assigns(tree part) {
  return TREE_CODE(part) == MODIFY_EXPR || is_step(TREE_CODE(part));
}

void find_assigned(tree statements, hash_set<tree> *counters, hash_set<tree> *assigned) {
  each_part(&statements, [&](tree *statement, int *) {
    if (assigns(*statement))
      assigned->add(base_of(TREE_OPERAND(*statement, 0)));
    if (TREE_CODE(*statement) == FOR_STMT)
      each_part(&FOR_EXPR(*statement), [&](tree *part, int *) {
        if (assigns(*part) && VAR_P(TREE_OPERAND(*part, 0)))
          counters->add(TREE_OPERAND(*part, 0));
      });
  });
}

tree initial_item(tree constructor, int64_t index, unsigned *next) {
  tree item_type = TREE_TYPE(TREE_TYPE(constructor));
  if (*next >= CONSTRUCTOR_NELTS(constructor))
    return build_zero_cst(item_type);
  const constructor_elt *run = CONSTRUCTOR_ELT(constructor, *next);
  int64_t place = index - tree_to_shwi(run->index);
  if (place < 0)
    return build_zero_cst(item_type);
  if (place + 1 == items_in_run(run->value))
    ++*next;
  return item_of_run(run->value, place);
}

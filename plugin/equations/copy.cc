/* Copies an expression from one function into another. */

#include "plugin/gcc.h"

#include "plugin/equations/equations.h"

static tree copy_of_local(tree_copier *c, tree decl) {
  tree fresh = TREE_CODE(decl) == LABEL_DECL
                   ? create_artificial_label(DECL_SOURCE_LOCATION(decl))
                   : front_local(c->function, name_of(decl), TREE_TYPE(decl));
  DECL_CONTEXT(fresh) = c->function;
  c->inner->put(decl, fresh);
  if (VAR_P(decl)) {
    TREE_ADDRESSABLE(fresh) = TREE_ADDRESSABLE(decl);
    DECL_INITIAL(fresh) = copy_part(c, DECL_INITIAL(decl));
  }
  return fresh;
}

static tree copy_of_list(tree_copier *c, tree statements) {
  tree list = alloc_stmt_list();
  TREE_TYPE(list) = TREE_TYPE(statements);
  for (tree_stmt_iterator at = tsi_start(statements); !tsi_end_p(at); tsi_next(&at))
    append_to_statement_list_force(copy_part(c, tsi_stmt(at)), &list);
  return list;
}

/* The type of a variable-length array refers to the old function's variables, so the copy does
   without it, and computes addresses itself. */
static bool has_variable_type(tree part) {
  return TREE_TYPE(part) && variably_modified_type_p(TREE_TYPE(part), NULL_TREE);
}

static tree address_in_variable_array(tree_copier *c, tree lvalue) {
  if (TREE_CODE(lvalue) != ARRAY_REF)
    return INDIRECT_REF_P(lvalue) ? copy_part(c, TREE_OPERAND(lvalue, 0))
                                  : address_of(copy_part(c, lvalue));
  tree row = address_in_variable_array(c, TREE_OPERAND(lvalue, 0));
  tree index = fold_convert(sizetype, copy_part(c, TREE_OPERAND(lvalue, 1)));
  tree size = fold_convert(sizetype, copy_part(c, TYPE_SIZE_UNIT(TREE_TYPE(lvalue))));
  return fold_build_pointer_plus(row, size_binop(MULT_EXPR, index, size));
}

tree copy_operands(tree_copier *c, tree part) {
  tree fresh = copy_node(part);
  if (TREE_CODE(part) == SAVE_EXPR || TREE_CODE(part) == TARGET_EXPR)
    c->inner->put(part, fresh);
  if (TREE_CODE(part) == TARGET_EXPR) {
    /* GCC declares this variable itself, when it lowers the expression. */
    tree slot = copy_node(TARGET_EXPR_SLOT(part));
    DECL_CONTEXT(slot) = c->function;
    c->inner->put(TARGET_EXPR_SLOT(part), slot);
  }
  if (TREE_CODE(part) == CONSTRUCTOR) {
    CONSTRUCTOR_ELTS(fresh) = vec_safe_copy(CONSTRUCTOR_ELTS(part));
    for (unsigned i = 0; i < CONSTRUCTOR_NELTS(fresh); i++)
      CONSTRUCTOR_ELT(fresh, i)->value = copy_part(c, CONSTRUCTOR_ELT(fresh, i)->value);
  } else if (EXPR_P(part)) {
    for (int i = VL_EXP_CLASS_P(fresh) ? 1 : 0; i < TREE_OPERAND_LENGTH(fresh); i++)
      TREE_OPERAND(fresh, i) = copy_part(c, TREE_OPERAND(fresh, i));
  }
  if (has_variable_type(part) && POINTER_TYPE_P(TREE_TYPE(part)))
    TREE_TYPE(fresh) = ptr_type_node;
  return fresh;
}

tree copy_part(tree_copier *c, tree part) {
  if (!part || CONSTANT_CLASS_P(part) || TYPE_P(part))
    return part;
  if (tree *known = c->inner->get(part))
    return *known;
  tree_code code = TREE_CODE(part);
  if (code == ADDR_EXPR && has_variable_type(part))
    return address_in_variable_array(c, TREE_OPERAND(part, 0));
  if (code == ARRAY_REF && has_variable_type(TREE_OPERAND(part, 0)))
    return item_at(TREE_TYPE(part), address_in_variable_array(c, part), size_zero_node);
  if (tree special = c->special(c, part))
    return special;
  if (DECL_P(part))
    return code == LABEL_DECL || (VAR_P(part) && !is_global_var(part)) ? copy_of_local(c, part)
                                                                       : part;
  if (code == BIND_EXPR)
    return build3(BIND_EXPR, TREE_TYPE(part), NULL_TREE, copy_part(c, BIND_EXPR_BODY(part)),
                  NULL_TREE);
  return code == STATEMENT_LIST ? copy_of_list(c, part) : copy_operands(c, part);
}

tree copy_afresh(tree_copier *c, tree expression) {
  hash_map<tree, tree> own;
  hash_map<tree, tree> *outer = c->inner;
  c->inner = &own;
  tree fresh = copy_part(c, expression);
  c->inner = outer;
  return fresh;
}

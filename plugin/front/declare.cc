/* Builds functions and variables that the user did not write, while the file is being parsed. */

#include "plugin/gcc.h"

#include "plugin/front/front.h"

tree front_parameter(location_t where, const char *name, tree type) {
  tree parameter = build_decl(where, PARM_DECL, get_identifier(name), type);
  DECL_ARG_TYPE(parameter) = type;
  DECL_ARTIFICIAL(parameter) = 1;
  TREE_USED(parameter) = 1;
  DECL_READ_P(parameter) = 1;
  return parameter;
}

/* A function's outermost BLOCK, which holds its locals, is made when first needed. */
static tree outer_block(tree function) {
  if (!DECL_INITIAL(function)) {
    DECL_INITIAL(function) = make_node(BLOCK);
    BLOCK_SUPERCONTEXT(DECL_INITIAL(function)) = function;
    TREE_USED(DECL_INITIAL(function)) = 1;
  }
  return DECL_INITIAL(function);
}

void front_set_parameters(tree function, const vec<tree> &parameters) {
  auto_vec<tree> types;
  tree *link = &DECL_ARGUMENTS(function);
  for (tree parameter : parameters) {
    types.safe_push(TREE_TYPE(parameter));
    DECL_ARG_TYPE(parameter) = TREE_TYPE(parameter);
    DECL_CONTEXT(parameter) = function;
    *link = parameter;
    link = &DECL_CHAIN(parameter);
  }
  *link = NULL_TREE;
  TREE_TYPE(function) = build_function_type_array(TREE_TYPE(TREE_TYPE(function)),
                                                  (int)types.length(), types.address());
}

tree front_declare_function(location_t where, const char *name, const char *symbol, tree result,
                            const vec<tree> &parameters, bool is_public) {
  tree type = build_function_type_list(result, NULL_TREE);
  tree function = build_decl(where, FUNCTION_DECL, get_identifier(name), type);
  SET_DECL_ASSEMBLER_NAME(function, get_identifier(symbol));
  TREE_PUBLIC(function) = is_public;
  DECL_EXTERNAL(function) = 1;
  DECL_ARTIFICIAL(function) = 1;
  TREE_NOTHROW(function) = 1;
  TREE_USED(function) = 1;
  front_set_parameters(function, parameters);
  return front_keep(function);
}

static tree new_variable(location_t where, const char *name, tree type) {
  tree variable = build_decl(where, VAR_DECL, get_identifier(name), type);
  DECL_ARTIFICIAL(variable) = 1;
  DECL_IGNORED_P(variable) = 1;
  TREE_USED(variable) = 1;
  DECL_READ_P(variable) = 1;
  return variable;
}

tree front_local(tree function, const char *name, tree type) {
  tree variable = new_variable(DECL_SOURCE_LOCATION(function), name, type);
  DECL_CONTEXT(variable) = function;
  tree block = outer_block(function);
  DECL_CHAIN(variable) = BLOCK_VARS(block);
  BLOCK_VARS(block) = variable;
  return variable;
}

static tree result_of(tree function) {
  if (!DECL_RESULT(function)) {
    tree result = build_decl(DECL_SOURCE_LOCATION(function), RESULT_DECL, NULL_TREE,
                             TREE_TYPE(TREE_TYPE(function)));
    DECL_ARTIFICIAL(result) = 1;
    DECL_IGNORED_P(result) = 1;
    DECL_CONTEXT(result) = function;
    DECL_RESULT(function) = result;
  }
  return DECL_RESULT(function);
}

tree front_return(tree function, tree value) {
  tree result = result_of(function);
  return build1(RETURN_EXPR, void_type_node, build2(MODIFY_EXPR, TREE_TYPE(result), result, value));
}

void front_define_function(tree function, tree body) {
  location_t where = DECL_SOURCE_LOCATION(function);
  result_of(function);
  DECL_EXTERNAL(function) = 0;
  TREE_STATIC(function) = 1;

  tree block = outer_block(function);
  DECL_SAVED_TREE(function) = build3(BIND_EXPR, void_type_node, BLOCK_VARS(block), body, block);
  TREE_SIDE_EFFECTS(DECL_SAVED_TREE(function)) = 1;

  tree parsed_function = current_function_decl;
  struct function *parsed_state = cfun;
  current_function_decl = function;
  allocate_struct_function(function, /*abstract_p=*/false);
  cfun->function_start_locus = cfun->function_end_locus = where;
  c_genericize(function);
  set_cfun(parsed_state);
  current_function_decl = parsed_function;
  cgraph_node::finalize_function(function, /*no_collect=*/true);
}

tree front_constant(location_t where, const char *symbol, tree value, bool is_public) {
  tree variable = new_variable(where, symbol, TREE_TYPE(value));
  SET_DECL_ASSEMBLER_NAME(variable, get_identifier(symbol));
  TREE_STATIC(variable) = 1;
  TREE_PUBLIC(variable) = is_public;
  TREE_READONLY(variable) = 1;
  TREE_ADDRESSABLE(variable) = 1;
  DECL_INITIAL(variable) = value;
  varpool_node::finalize_decl(variable);
  return front_keep(variable);
}

tree front_hidden_variable(location_t where, const char *name, tree type, tree initial) {
  /* The dot keeps the name from the user, and the number keeps it from its like. */
  static unsigned count;
  char *unique = xasprintf("%s.%u", name, count++);
  tree variable = pushdecl(new_variable(where, unique, type));
  free(unique);
  DECL_INITIAL(variable) = initial;
  add_stmt(build_stmt(where, DECL_EXPR, variable));
  return variable;
}

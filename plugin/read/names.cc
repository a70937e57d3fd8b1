/* Recovers the user's words for values, which remarks and guards show. */

#include "plugin/gcc.h"

#include "plugin/read/reader.h"

static const char *const unknown_name = "tmp";

tree user_variable(tree name) {
  tree variable = SSA_NAME_VAR(name);
  return variable && DECL_NAME(variable) && !DECL_ARTIFICIAL(variable) ? variable : NULL_TREE;
}

/* GCC appends ".N" to its copies of a variable, and writes "s$x" for a member that it split off. */
static const char *declared_name(arena *memory, tree declaration) {
  if (!DECL_NAME(declaration))
    return unknown_name;
  char *name = arena_string(memory, IDENTIFIER_POINTER(DECL_NAME(declaration)));
  if (!DECL_ARTIFICIAL(declaration))
    return name;
  name[strcspn(name, ".")] = '\0';
  for (char *dollar = strchr(name, '$'); dollar; dollar = strchr(dollar, '$'))
    *dollar = '.';
  return *name ? name : unknown_name;
}

static const char *describe(arena *memory, tree t, int depth);

/* A temporary is named after what it was loaded from, converted from or points into. */
static const char *describe_temporary(arena *memory, tree name, int depth) {
  gimple *definition = SSA_NAME_DEF_STMT(name);
  if (is_gimple_assign(definition) &&
      (gimple_assign_single_p(definition) || gimple_assign_cast_p(definition) ||
       gimple_assign_rhs_code(definition) == POINTER_PLUS_EXPR))
    return describe(memory, gimple_assign_rhs1(definition), depth);
  return SSA_NAME_VAR(name) ? declared_name(memory, SSA_NAME_VAR(name)) : unknown_name;
}

static bool is_plain_dereference(tree t) {
  if (TREE_CODE(t) != MEM_REF || TREE_CODE(TREE_OPERAND(t, 0)) != SSA_NAME)
    return false;
  tree pointer = TREE_OPERAND(t, 0);
  gimple *definition = SSA_NAME_DEF_STMT(pointer);
  return user_variable(pointer) || !is_gimple_assign(definition) ||
         gimple_assign_rhs_code(definition) != POINTER_PLUS_EXPR;
}

static const char *describe_member(arena *memory, tree member, int depth) {
  tree object = TREE_OPERAND(member, 0);
  bool arrow = is_plain_dereference(object);
  const char *owner = describe(memory, arrow ? TREE_OPERAND(object, 0) : object, depth);
  if (!DECL_NAME(TREE_OPERAND(member, 1)))
    return owner;
  return arena_format(memory, "%s%s%s", owner, arrow ? "->" : ".",
                      declared_name(memory, TREE_OPERAND(member, 1)));
}

static const char *describe(arena *memory, tree t, int depth) {
  if (DECL_P(t))
    return declared_name(memory, t);
  if (depth-- == 0)
    return unknown_name;
  switch (TREE_CODE(t)) {
  case SSA_NAME:
    return user_variable(t) ? declared_name(memory, user_variable(t))
                            : describe_temporary(memory, t, depth);
  case COMPONENT_REF:
    return describe_member(memory, t, depth);
  case ARRAY_REF:
  case MEM_REF:
    return arena_format(memory, is_plain_dereference(t) ? "*%s" : "%s[]",
                        describe(memory, TREE_OPERAND(t, 0), depth));
  case ADDR_EXPR:
  case VIEW_CONVERT_EXPR:
    return describe(memory, TREE_OPERAND(t, 0), depth);
  case STRING_CST:
    return "string";
  default:
    return unknown_name;
  }
}

const char *name_of(arena *memory, tree t) {
  const int max_depth = 8;
  return describe(memory, t, max_depth);
}

/* Reading a function's body as equations: what blocks and nodes have in common. */

#ifndef STREAMCLK_PLUGIN_EQUATIONS_EQUATIONS_H
#define STREAMCLK_PLUGIN_EQUATIONS_EQUATIONS_H

#include "plugin/streams/trees.h"

/* ---- statements.cc */

/* Calls VISIT(statement) on each statement that STATEMENTS only groups, and keeps *WHERE at it.
   Those that do nothing are left out. */
template <typename Visitor> void each_statement(tree statements, location_t *where, Visitor visit) {
  if (!statements || IS_EMPTY_STMT(statements))
    return;
  *where = location_or(statements, *where);
  tree_code code = TREE_CODE(statements);
  if (code == STATEMENT_LIST) {
    for (tree_stmt_iterator at = tsi_start(statements); !tsi_end_p(at); tsi_next(&at))
      each_statement(tsi_stmt(at), where, visit);
  } else if (code == BIND_EXPR) {
    each_statement(BIND_EXPR_BODY(statements), where, visit);
  } else if (code == COMPOUND_EXPR) {
    each_statement(TREE_OPERAND(statements, 0), where, visit);
    each_statement(TREE_OPERAND(statements, 1), where, visit);
  } else if (CONVERT_EXPR_P(statements) || code == EXPR_STMT || code == CLEANUP_POINT_EXPR) {
    each_statement(TREE_OPERAND(statements, 0), where, visit);
  } else if (code != DEBUG_BEGIN_STMT && code != SAVE_EXPR && !DECL_P(statements) &&
             !CONSTANT_CLASS_P(statements)) {
    visit(statements);
  }
}

/* Whether CODE is that of ++ or --. */
bool is_step(tree_code code);

/* The value that such a STEP gives its variable. */
tree value_after_step(tree step);

/* Finds the variables that the loops in STATEMENTS count with, and all that are assigned. */
void find_assigned(tree statements, hash_set<tree> *counters, hash_set<tree> *assigned);

/* The initialiser of item INDEX in an array's CONSTRUCTOR; zero if it has none, as in C. Items must
   be asked for in order, with *NEXT 0 at first. */
tree initial_item(tree constructor, int64_t index, unsigned *next);

/* ---- constants.cc */

/* Gives the constant value of a variable, which may be a table, or null. */
struct constant_names {
  tree (*value_of)(const void *data, tree decl);
  const void *data;
};

/* The value of an EXPRESSION that is a constant scalar, or null. */
tree fold_constants(constant_names names, tree expression);

/* ---- lvalues.cc */

struct lvalue_root {
  tree decl;
  bool is_pointer; /* the offset is from where DECL points */
  bool is_in_member;
  int64_t offset; /* in bytes; negative if it overflows */
};

/* These return false unless every index on the way is a constant. */
bool find_root_of_lvalue(constant_names names, tree lvalue, lvalue_root *root);
bool find_root_of_pointer(constant_names names, tree pointer, lvalue_root *root);

/* Whether the offset is into the items of a variable that we give TYPE. An array parameter is a
   pointer to C, and its items to us. */
bool root_names_items(const lvalue_root *root, tree type);

/* ---- copy.cc */

/* Copies expressions into FUNCTION, with new variables for those that they declare. */
struct tree_copier {
  tree function;
  /* Sees each part first. Returns its copy, or null for the usual one. */
  tree (*special)(tree_copier *copier, tree part);
  hash_map<tree, tree> *inner; /* the copies of variables, labels and saved values */
};

/* The copy shares no saved value with another of the same expression. */
tree copy_afresh(tree_copier *c, tree expression);

/* For `special`: copies a part, or only its operands. */
tree copy_part(tree_copier *c, tree part);
tree copy_operands(tree_copier *c, tree part);

/* ---- calls.cc */

/* ARGUMENT converted as by assignment, or error_mark_node. */
tree converted_to(location_t where, tree type, tree argument);

/* Returns false, after an error, unless a call gives as many arguments as are wanted. */
bool check_count_of_arguments(location_t where, tree callee, unsigned wanted, unsigned given);

#endif

/* Checks that no address of a memstream escapes, that connectors, views and kernels are used only
   in calls, and that no jump passes the declaration of something that is freed with its scope. */

#include "plugin/gcc.h"

#include "plugin/streams/operand.h"
#include "plugin/streams/storage.h"
#include "plugin/streams/streams.h"

struct checker {
  location_t where; /* of the nearest expression that has a location */
  hash_set<tree> seen;
};

static void check_value(checker *c, tree expression);

bool is_pointer_memstream(tree decl) {
  return is_memstream(decl) &&
         (dynamic_rank(decl) || (TREE_CODE(decl) == PARM_DECL && !referenced_by(decl)));
}

static void refuse_escape(const checker *c, tree memstream) {
  diagnose_error(
      c->where,
      diagnostic_text("an address within the memstream '%s' is taken", name_of(memstream)),
      "index it by name, pass it whole or through sclk_slice, or make it a plain array");
}

/* Checks the subscripts in LVALUE. Returns the memstream that it is part of, if any. */
static tree check_access(checker *c, tree lvalue);

/* The same for a pointer that is at once dereferenced. */
static tree check_pointer(checker *c, tree pointer) {
  pointer = unconverted(pointer);
  if (TREE_CODE(pointer) == POINTER_PLUS_EXPR) {
    check_value(c, TREE_OPERAND(pointer, 1));
    return check_pointer(c, TREE_OPERAND(pointer, 0));
  }
  if (TREE_CODE(pointer) == COMPOUND_EXPR) {
    check_value(c, TREE_OPERAND(pointer, 0));
    return check_pointer(c, TREE_OPERAND(pointer, 1));
  }
  if (is_pointer_memstream(pointer))
    return pointer;
  if (is_connector(pointer))
    diagnose_error(c->where,
                   diagnostic_text("the connector '%s' cannot be indexed", name_of(pointer)),
                   "copy it to a memstream with sclk_copy, and index that");
  else
    check_value(c, pointer);
  return NULL_TREE;
}

static tree check_access(checker *c, tree lvalue) {
  for (; handled_component_p(lvalue); lvalue = TREE_OPERAND(lvalue, 0))
    if (TREE_CODE(lvalue) == ARRAY_REF)
      check_value(c, TREE_OPERAND(lvalue, 1));
  if (INDIRECT_REF_P(lvalue))
    return check_pointer(c, TREE_OPERAND(lvalue, 0));
  if (is_memstream(lvalue))
    return lvalue;
  check_value(c, lvalue);
  return NULL_TREE;
}

static void check_taken(checker *c, tree pointer) {
  pointer = unconverted(pointer);
  if (is_taken(pointer)) {
    check_taken(c, TREE_OPERAND(pointer, 0));
    return;
  }
  tree object = TREE_CODE(pointer) == ADDR_EXPR ? TREE_OPERAND(pointer, 0) : pointer;
  if (is_connector(object))
    return;
  if (object != pointer)
    check_access(c, object);
  else
    check_pointer(c, pointer);
}

static void check_name(const checker *c, tree decl) {
  if (is_pointer_memstream(decl))
    refuse_escape(c, decl);
  else if (is_connector(decl))
    diagnose_error(c->where,
                   diagnostic_text("the connector '%s' is used as a value", name_of(decl)),
                   "pass it to a kernel, an operator or a 'sclk_stream T t[]' parameter; "
                   "sclk_copy assigns");
  else if (is_block(decl))
    diagnose_error(c->where, diagnostic_text("the block '%s' has no address", name_of(decl)),
                   "name it in sclk_preds or sclk_graph, or call it from a block");
  else if (is_kernel(decl) || front_has_word(decl, "node"))
    diagnose_error(c->where,
                   diagnostic_text("the %s '%s' has no address",
                                   is_kernel(decl) ? "kernel" : "node", name_of(decl)),
                   "call it by name, from an ordinary function if you need a pointer");
}

/* Returns whether the parts of EXPRESSION have been dealt with. */
static bool check_part(checker *c, tree expression) {
  if (DECL_P(expression)) {
    check_name(c, expression);
  } else if (is_taken(expression)) {
    check_taken(c, TREE_OPERAND(expression, 0));
  } else if (TREE_CODE(expression) == ADDR_EXPR) {
    if (tree memstream = check_access(c, TREE_OPERAND(expression, 0)))
      refuse_escape(c, memstream);
  } else if (handled_component_p(expression) || INDIRECT_REF_P(expression)) {
    check_access(c, expression);
  } else if (is_sharing_clause(expression)) {
    check_value(c, OMP_CLAUSE_CHAIN(expression));
  } else if (is_view(expression)) {
    diagnose_error(c->where, "a view is not a value",
                   "write it as an argument of a kernel or an operator");
  } else {
    return TYPE_P(expression) || TREE_CODE(expression) == DECL_EXPR;
  }
  return true;
}

static void check_value(checker *c, tree expression) {
  auto step = [](tree *part, int *descend, void *data) -> tree {
    checker *c = (checker *)data;
    if (EXPR_P(*part) && c->seen.add(*part)) {
      *descend = 0;
      return NULL_TREE;
    }
    c->where = location_or(*part, c->where);
    if (TREE_CODE(*part) == BIND_EXPR) {
      /* Initialisers are checked where they are declared, which gives them a location. */
      check_value(c, BIND_EXPR_BODY(*part));
      *descend = 0;
    } else if (TREE_CODE(*part) == DECL_EXPR && VAR_P(DECL_EXPR_DECL(*part))) {
      check_value(c, DECL_INITIAL(DECL_EXPR_DECL(*part)));
    }
    if (*descend && check_part(c, *part))
      *descend = 0;
    return NULL_TREE;
  };
  walk_tree(&expression, step, c, nullptr);
}

/* ---- Jumps */

static void refuse_jump(location_t where, const char *name) {
  diagnose_error(where, diagnostic_text("this jump passes the declaration of '%s'", name),
                 "put the declaration before the jump, or in a block of its own");
}

static void check_case_labels(tree scope, const char *name) {
  each_part(&scope, [&](tree *part, int *descend) {
    if (TREE_CODE(*part) == SWITCH_STMT)
      *descend = 0;
    else if (TREE_CODE(*part) == CASE_LABEL_EXPR)
      refuse_jump(EXPR_LOCATION(*part), name);
  });
}

static void check_jumps_into(tree function, tree scope, const char *name) {
  check_case_labels(scope, name);
  hash_set<tree> labels;
  each_part(&scope, [&](tree *part, int *) {
    if (TREE_CODE(*part) == LABEL_EXPR)
      labels.add(LABEL_EXPR_LABEL(*part));
  });
  if (labels.is_empty())
    return;
  each_part(&DECL_SAVED_TREE(function), [&](tree *part, int *descend) {
    if (*part == scope)
      *descend = 0;
    else if (TREE_CODE(*part) == GOTO_EXPR && labels.contains(GOTO_DESTINATION(*part)))
      refuse_jump(EXPR_LOCATION(*part), name);
  });
}

void check_escapes(tree decl) {
  checker c;
  c.where = DECL_SOURCE_LOCATION(decl);
  if (VAR_P(decl)) {
    check_value(&c, DECL_INITIAL(decl));
    return;
  }
  check_value(&c, DECL_SAVED_TREE(decl));
  each_part(&DECL_SAVED_TREE(decl), [&](tree *part, int *) {
    if (TREE_CODE(*part) == TRY_FINALLY_EXPR)
      if (const char *name = freed_by(TREE_OPERAND(*part, 1)))
        check_jumps_into(decl, TREE_OPERAND(*part, 0), name);
  });
}

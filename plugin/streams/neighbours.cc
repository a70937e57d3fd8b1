/* Finds the offsets that a kernel passes to sclk_at. They decide which elements a call runs on, so
   they must be known here, at every level of optimisation. This runs the body on constants alone:
   it unrolls loops, reads tables, and forgets whatever it cannot be sure of. */

#include "plugin/gcc.h"

#include "plugin/streams/kernel.h"

static const long most_steps = 5000000;

typedef hash_map<tree, tree> constants;

struct search {
  kernel *k;
  tree body;
  constants known;
  hash_set<tree> addressed; /* variables that may change through a pointer */
  tree current_switch;
  tree unresolved; /* the first sclk_at with an offset that is not constant */
  long steps;
};

static tree evaluate(search *s, tree expression);

template <typename Test> static bool contains(tree root, Test test) {
  bool found = false;
  each_part(&root, [&](tree *part, int *) { found |= test(*part); });
  return found;
}

static bool is_at(tree part) {
  return is_call_of(part, "sclk_at");
}

static bool is_assignment(tree part) {
  tree_code code = TREE_CODE(part);
  return code == MODIFY_EXPR || code == INIT_EXPR ||
         (code >= PREDECREMENT_EXPR && code <= POSTINCREMENT_EXPR);
}

static void forget_assigned(search *s, tree code) {
  each_part(&code, [&](tree *part, int *) {
    if (is_assignment(*part))
      s->known.remove(base_of(TREE_OPERAND(*part, 0)));
  });
}

static void restore(search *s, const constants &saved) {
  s->known.empty();
  for (auto entry : saved)
    s->known.put(entry.first, entry.second);
}

/* ---- Values */

static bool is_number(tree value) {
  return value && CONSTANT_CLASS_P(value) && TREE_CODE(value) != STRING_CST;
}

static tree variable_value(search *s, tree decl) {
  tree type = strip_array_types(TREE_TYPE(decl));
  if (VAR_P(decl) && is_global_var(decl))
    return TYPE_READONLY(type) && !TYPE_VOLATILE(type) && DECL_INITIAL(decl) != error_mark_node
               ? DECL_INITIAL(decl)
               : NULL_TREE;
  tree *value = s->known.get(decl);
  return value ? *value : NULL_TREE;
}

static tree store(search *s, tree target, tree value) {
  bool is_const = TYPE_READONLY(strip_array_types(TREE_TYPE(target)));
  if (value && VAR_P(target) && !TREE_THIS_VOLATILE(target) &&
      (is_const || !s->addressed.contains(target)))
    s->known.put(target, value);
  else
    s->known.remove(base_of(target));
  return value;
}

static tree table_item(search *s, tree reference) {
  tree table = evaluate(s, TREE_OPERAND(reference, 0));
  tree key = TREE_OPERAND(reference, 1);
  if (TREE_CODE(reference) == ARRAY_REF)
    key = evaluate(s, key);
  return constant_item(reference, table, key);
}

static tree step_variable(search *s, tree expression) {
  tree_code code = TREE_CODE(expression);
  tree target = TREE_OPERAND(expression, 0);
  tree before = evaluate(s, target), after = NULL_TREE;
  if (before && TREE_CODE(before) == INTEGER_CST)
    after = int_const_binop(code == PREINCREMENT_EXPR || code == POSTINCREMENT_EXPR ? PLUS_EXPR
                                                                                    : MINUS_EXPR,
                            before, build_one_cst(TREE_TYPE(before)));
  store(s, target, after);
  return code == PREINCREMENT_EXPR || code == PREDECREMENT_EXPR ? after : before;
}

static tree apply_operator(search *s, tree expression) {
  tree values[2] = {};
  int count = TREE_OPERAND_LENGTH(expression);
  bool known = true;
  for (int i = 0; i < count; i++) {
    tree value = evaluate(s, TREE_OPERAND(expression, i));
    known &= is_number(value);
    if (i < 2)
      values[i] = value;
  }
  tree_code code = TREE_CODE(expression);
  bool is_operator = UNARY_CLASS_P(expression) || BINARY_CLASS_P(expression) ||
                     COMPARISON_CLASS_P(expression) || truth_value_p(code);
  if (!known || !is_operator)
    return NULL_TREE;
  tree result = count == 1 ? fold_unary(code, TREE_TYPE(expression), values[0])
                           : fold_binary(code, TREE_TYPE(expression), values[0], values[1]);
  return result && is_number(unconverted(result))
             ? fold_convert(TREE_TYPE(result), unconverted(result))
             : NULL_TREE;
}

static void record_neighbour(search *s, tree call) {
  int i = (int)tree_to_shwi(CALL_EXPR_ARG(call, 0));
  int rank = call_expr_nargs(call) - 1;
  int64_t offsets[STREAM_MAX_RANK];
  bool constant = true;
  for (int d = 0; d < rank; d++) {
    tree offset = evaluate(s, CALL_EXPR_ARG(call, 1 + d));
    constant &= offset && tree_fits_shwi_p(offset);
    offsets[d] = constant ? tree_to_shwi(offset) : 0;
  }
  if (!constant && !s->unresolved)
    s->unresolved = call;
  for (int d = 0; constant && rank == s->k->shape.parameters[i].neighbour_rank && d < rank; d++)
    list_push(streams_arena(), s->k->parameters[i].neighbours, offsets[d]);
}

/* ---- Control */

/* Runs CODE that may run, or not, or in part. */
static void perhaps(search *s, tree code) {
  evaluate(s, code);
  forget_assigned(s, code);
}

/* The neighbours in the text of CODE count although it does not run, as far as they are known. */
static void never(search *s, tree code) {
  if (!code || !contains(code, is_at))
    return;
  constants saved(s->known);
  tree unresolved = s->unresolved;
  evaluate(s, code);
  s->unresolved = unresolved;
  restore(s, saved);
}

static tree choose(search *s, tree condition, tree if_true, tree if_false) {
  tree truth = evaluate(s, condition);
  bool has_labels = contains(if_true, [](tree part) { return TREE_CODE(part) == LABEL_EXPR; }) ||
                    contains(if_false, [](tree part) { return TREE_CODE(part) == LABEL_EXPR; });
  if (!truth || TREE_CODE(truth) != INTEGER_CST || has_labels) {
    perhaps(s, if_true);
    perhaps(s, if_false);
    return NULL_TREE;
  }
  never(s, integer_zerop(truth) ? if_true : if_false);
  return evaluate(s, integer_zerop(truth) ? if_false : if_true);
}

struct loop_parts {
  tree whole;
  tree condition;
  tree body;
  tree step;
  bool tests_first;
};

static void run_any_turn(search *s, const loop_parts &loop) {
  forget_assigned(s, loop.whole);
  for (tree part : {loop.condition, loop.body, loop.step})
    perhaps(s, part);
}

/* Returns false if the number of turns is not constant. */
static bool unroll(search *s, const loop_parts &loop) {
  bool continues = contains(loop.body, [](tree part) { return TREE_CODE(part) == CONTINUE_STMT; });
  if (!loop.condition || TREE_CODE(loop.condition) == INTEGER_CST)
    return false;
  for (bool tests = loop.tests_first; s->steps < most_steps && !s->unresolved; tests = true) {
    tree truth = tests ? evaluate(s, loop.condition) : integer_one_node;
    if (!truth || TREE_CODE(truth) != INTEGER_CST)
      return false;
    if (integer_zerop(truth))
      break;
    evaluate(s, loop.body);
    if (continues)
      forget_assigned(s, loop.body);
    evaluate(s, loop.step);
  }
  return true;
}

static void run_loop(search *s, const loop_parts &loop) {
  constants saved(s->known);
  tree unresolved = s->unresolved;
  s->unresolved = NULL_TREE;
  run_any_turn(s, loop);
  if (s->unresolved) {
    s->unresolved = NULL_TREE;
    restore(s, saved);
    if (!unroll(s, loop))
      run_any_turn(s, loop);
  }
  forget_assigned(s, loop.whole);
  if (unresolved)
    s->unresolved = unresolved;
}

static void run_switch(search *s, tree statement) {
  tree outer = s->current_switch;
  s->current_switch = statement;
  evaluate(s, SWITCH_STMT_COND(statement));
  perhaps(s, SWITCH_STMT_BODY(statement));
  s->current_switch = outer;
}

/* Returns false if STATEMENT is not one that has no value. */
static bool run_statement(search *s, tree statement) {
  switch (TREE_CODE(statement)) {
  case DECL_EXPR:
    if (tree decl = DECL_EXPR_DECL(statement); VAR_P(decl) && !is_global_var(decl))
      store(s, decl, evaluate(s, DECL_INITIAL(decl)));
    return true;
  case FOR_STMT:
    evaluate(s, FOR_INIT_STMT(statement));
    run_loop(s, {statement, FOR_COND(statement), FOR_BODY(statement), FOR_EXPR(statement), true});
    return true;
  case WHILE_STMT:
    run_loop(s, {statement, WHILE_COND(statement), WHILE_BODY(statement), NULL_TREE, true});
    return true;
  case DO_STMT:
    run_loop(s, {statement, DO_COND(statement), DO_BODY(statement), NULL_TREE, false});
    return true;
  case SWITCH_STMT:
    run_switch(s, statement);
    return true;
  case CASE_LABEL_EXPR:
    forget_assigned(s, s->current_switch);
    return true;
  case LABEL_EXPR:
    forget_assigned(s, s->body);
    return true;
  default:
    return false;
  }
}

static tree evaluate_sequence(search *s, tree list) {
  tree value = NULL_TREE;
  for (tree_stmt_iterator at = tsi_start(list); !tsi_end_p(at); tsi_next(&at))
    value = evaluate(s, tsi_stmt(at));
  return value;
}

static tree evaluate_constructor(search *s, tree constructor) {
  if (TREE_CONSTANT(constructor))
    return constructor;
  for (unsigned i = 0; i < CONSTRUCTOR_NELTS(constructor); i++)
    evaluate(s, CONSTRUCTOR_ELT(constructor, i)->value);
  return NULL_TREE;
}

/* Runs EXPRESSION, and returns its value if that is a constant. */
static tree evaluate(search *s, tree expression) {
  if (!expression || error_operand_p(expression) || ++s->steps > most_steps ||
      run_statement(s, expression))
    return NULL_TREE;
  if (CONSTANT_CLASS_P(expression))
    return expression;
  if (DECL_P(expression))
    return variable_value(s, expression);
  if (TREE_CODE(expression) == STATEMENT_LIST)
    return evaluate_sequence(s, expression);
  if (TREE_CODE(expression) == CONSTRUCTOR)
    return evaluate_constructor(s, expression);
  if (is_at(expression))
    record_neighbour(s, expression);
  if (is_at(expression) || !EXPR_P(expression) || TREE_OPERAND_LENGTH(expression) == 0)
    return NULL_TREE;
  tree first = TREE_OPERAND(expression, 0);
  tree type = TREE_TYPE(expression);
  switch (TREE_CODE(expression)) {
  case BIND_EXPR:
    return evaluate(s, BIND_EXPR_BODY(expression));
  case COND_EXPR:
    return choose(s, first, TREE_OPERAND(expression, 1), TREE_OPERAND(expression, 2));
  case TRUTH_ANDIF_EXPR:
    return choose(s, first, TREE_OPERAND(expression, 1), build_zero_cst(type));
  case TRUTH_ORIF_EXPR:
    return choose(s, first, build_one_cst(type), TREE_OPERAND(expression, 1));
  case COMPOUND_EXPR:
    evaluate(s, first);
    return evaluate(s, TREE_OPERAND(expression, 1));
  case SAVE_EXPR: /* It runs once, however often it occurs. */
    if (!contains(first, is_assignment))
      return evaluate(s, first);
    forget_assigned(s, first);
    perhaps(s, first);
    return NULL_TREE;
  case ANNOTATE_EXPR:
    return evaluate(s, first);
  case MODIFY_EXPR:
  case INIT_EXPR:
    evaluate(s, first);
    return store(s, first, evaluate(s, TREE_OPERAND(expression, 1)));
  case ARRAY_REF:
  case COMPONENT_REF:
    return table_item(s, expression);
  default:
    return is_assignment(expression) ? step_variable(s, expression) : apply_operator(s, expression);
  }
}

void find_neighbours(kernel *k, tree body) {
  if (!find_neighbour_ranks(k, body))
    return;
  search s = {k, body, constants(), hash_set<tree>(), NULL_TREE, NULL_TREE, 0};
  each_part(&body, [&](tree *part, int *) {
    if (TREE_CODE(*part) == ADDR_EXPR)
      s.addressed.add(base_of(TREE_OPERAND(*part, 0)));
  });
  evaluate(&s, body);
  if (s.steps > most_steps)
    diagnose_error(DECL_SOURCE_LOCATION(k->decl), "the loops round sclk_at are too long to unroll",
                   "read a window of this size through a pointer parameter");
  else if (s.unresolved)
    diagnose_error(EXPR_LOCATION(s.unresolved), "an offset of sclk_at is not constant",
                   "use constants, counters of loops with constant bounds, or const tables; a "
                   "pointer parameter gives random access");
  for (int i = 0; i < k->shape.parameter_count; i++)
    if (k->shape.parameters[i].neighbour_rank)
      finish_window(&k->parameters[i], &k->shape.parameters[i]);
}

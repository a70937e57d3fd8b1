/* Finds the statements that each mark covers. A pragma leaves an empty statement in its place, and
   when the function ends, what follows that is the marked code. */

#include "plugin/gcc.h"

#include "plugin/diagnostics.h"
#include "plugin/marks/mark.h"

/* The C++ front end's function of this name. */
extern void keep_next_level(bool) __attribute__((weak));

/* Marks are found again by location, which a C++ template's instances share with it. */
typedef hash_map<int_hash<location_t, UNKNOWN_LOCATION, BUILTINS_LOCATION>, mark *> mark_map;
static mark_map *statement_marks;
static mark_map *function_marks;

static void remember(mark_map **map, location_t where, mark *m) {
  if (!*map)
    *map = new mark_map;
  (*map)->put(get_pure_location(where), m);
}

static mark *recall(mark_map *map, location_t where) {
  where = get_pure_location(where);
  mark **found = map && where > BUILTINS_LOCATION ? map->get(where) : nullptr;
  return found ? *found : nullptr;
}

void extents_mark_statement(mark *m) {
  location_t where = m->where;
  remember(&statement_marks, where, m);
  add_stmt(compiling_c() ? build_empty_stmt(where) : build_stmt(where, EXPR_STMT, void_node));
  if (m->kind == MARK_SCOP || m->kind == MARK_END_SCOP)
    return;
  /* A block that declares nothing would otherwise dissolve into the one round it. */
  if (compiling_c())
    keep_next_level();
  else
    keep_next_level(true);
}

void extents_mark_function(mark *m, tree function) {
  mark *earlier = recall(function_marks, DECL_SOURCE_LOCATION(function));
  if (m->kind != MARK_ATTRIBUTE || !earlier)
    remember(&function_marks, DECL_SOURCE_LOCATION(function), m);
}

void report_nothing_to_mark(const mark *m) {
  diagnose_error(m->where, "this pragma has nothing to mark",
                 "put it just before a loop, a block in braces or a function definition; GCC 11 "
                 "also needs braces round a body that starts with a pragma");
}

/* ---- What may follow a pragma */

static tree bare(tree statement) {
  return TREE_CODE(statement) == CLEANUP_POINT_EXPR ? TREE_OPERAND(statement, 0) : statement;
}

static mark *mark_at(tree statement) {
  statement = bare(statement);
  bool is_empty = TREE_CODE(statement) == EXPR_STMT || IS_EMPTY_STMT(statement);
  return is_empty ? recall(statement_marks, EXPR_LOCATION(statement)) : nullptr;
}

static bool is_loop(tree statement) {
  tree_code code = TREE_CODE(statement);
  return code == FOR_STMT || code == WHILE_STMT || code == DO_STMT;
}

static bool is_openmp(tree statement) {
  return TREE_CODE(statement) >= OACC_PARALLEL && TREE_CODE(statement) <= OACC_LOOP;
}

/* An `if` or `switch` has a scope of its own too, which starts where the statement does. */
static bool is_choice_scope(tree scope) {
  tree last = expr_last(BIND_EXPR_BODY(scope));
  tree_code code = last ? TREE_CODE(last) : ERROR_MARK;
  return (code == COND_EXPR || code == SWITCH_STMT) && EXPR_LOCATION(last) == EXPR_LOCATION(scope);
}

static void skip_to_code(tree_stmt_iterator *at) {
  for (; !tsi_end_p(*at); tsi_next(at)) {
    tree_code code = TREE_CODE(tsi_stmt(*at));
    mark *m = mark_at(tsi_stmt(*at));
    if (code != DEBUG_BEGIN_STMT && code != LABEL_EXPR && code != CASE_LABEL_EXPR &&
        !(m && (m->kind == MARK_KERNEL || m->kind == MARK_OFF)))
      return;
  }
}

/* The last statement of the loop or block that follows the pragma at AT, or null. */
static tree marked_statement(tree_stmt_iterator at) {
  skip_to_code(&at);
  if (tsi_end_p(at))
    return NULL_TREE;
  tree next = tsi_stmt(at);
  if (is_loop(next) || is_openmp(next) || (TREE_CODE(next) == BIND_EXPR && !is_choice_scope(next)))
    return next;
  if (compiling_c() && flag_isoc99)
    return NULL_TREE;
  /* Where a `for` has no scope, its first clause is a statement of its own. */
  tsi_next(&at);
  skip_to_code(&at);
  return !tsi_end_p(at) && TREE_CODE(tsi_stmt(at)) == FOR_STMT ? tsi_stmt(at) : NULL_TREE;
}

static tree matching_end_scop(tree_stmt_iterator at) {
  int open = 0;
  for (; !tsi_end_p(at); tsi_next(&at)) {
    mark *m = mark_at(tsi_stmt(at));
    if (m && m->kind == MARK_SCOP)
      open++;
    if (m && m->kind == MARK_END_SCOP && --open == 0) {
      m->is_placed = true;
      return tsi_stmt(at);
    }
  }
  return NULL_TREE;
}

static void report_unplaced(mark *m) {
  if (m->is_placed)
    return;
  m->is_placed = true;
  if (m->kind == MARK_SCOP)
    diagnose_error(m->where, "this '#pragma scop' has no '#pragma endscop'",
                   "close it in the same block");
  else if (m->kind == MARK_END_SCOP)
    diagnose_error(m->where, "this '#pragma endscop' has no '#pragma scop'",
                   "open it in the same block");
  else
    report_nothing_to_mark(m);
}

/* ---- The walk */

struct walk {
  tree function;
  mark *current;
};

static void walk_code(walk *w, tree code);

static void enter(walk *w, mark *m) {
  m->outer = w->current;
  m->is_placed = true;
  mark_add_to_function(m, w->function);
  w->current = m;
}

static void walk_statements(walk *w, tree list) {
  auto_vec<tree> ends; /* the last statement of each mark that is open in this list */
  for (tree_stmt_iterator at = tsi_start(list); !tsi_end_p(at); tsi_next(&at)) {
    tree statement = tsi_stmt(at);
    mark *m = mark_at(statement);
    tree end = NULL_TREE;
    if (m && m->kind != MARK_END_SCOP)
      end = m->kind == MARK_SCOP ? matching_end_scop(at) : marked_statement(at);
    if (end) {
      enter(w, m);
      ends.safe_push(end);
    } else {
      walk_code(w, statement);
    }
    for (; !ends.is_empty() && ends.last() == statement; ends.pop())
      w->current = w->current->outer;
  }
}

static void note_variable(mark *m, tree variable) {
  for (; m && DECL_NAME(variable); m = m->outer)
    list_each (reduction, m->reductions)
      if (id_equal(DECL_NAME(variable), reduction->name))
        reduction->is_known = true;
}

/* OpenMP moves its loops to other functions, and has its own plans for them. */
static void walk_openmp(walk *w, tree construct) {
  walk inside = {w->function, nullptr};
  for (mark *m = w->current; m; m = m->outer) {
    m->holds_openmp = true;
    if (m->kind == MARK_OFF)
      inside.current = m;
  }
  for (int i = 0; i < TREE_OPERAND_LENGTH(construct); i++)
    walk_code(&inside, TREE_OPERAND(construct, i));
}

static tree visit(tree *place, int *descend, void *data) {
  walk *w = (walk *)data;
  tree t = *place;
  if (TREE_CODE(t) == STATEMENT_LIST) {
    walk_statements(w, t);
    *descend = 0;
  } else if (is_openmp(t)) {
    walk_openmp(w, t);
    *descend = 0;
  } else if (VAR_P(t) || TREE_CODE(t) == PARM_DECL) {
    note_variable(w->current, t);
  } else if (mark *m = mark_at(t)) {
    report_unplaced(m);
  } else if (w->current && EXPR_P(t)) {
    mark_cover(w->current, EXPR_LOCATION(t));
  }
  return NULL_TREE;
}

static void walk_code(walk *w, tree code) {
  walk_tree_without_duplicates(&code, visit, w);
}

static void check_reductions(mark *m) {
  list_each (reduction, m->reductions) {
    if (!reduction->is_known)
      diagnose_error(reduction->where,
                     diagnostic_text("the marked code has no variable '%s'", reduction->name),
                     "name the variable or array that the loops reduce into");
    reduction->is_known = true;
  }
}

void extents_find(tree function) {
  walk w = {function, recall(function_marks, DECL_SOURCE_LOCATION(function))};
  for (mark *m = w.current; m; m = m->outer)
    mark_add_to_function(m, function);
  walk_code(&w, DECL_SAVED_TREE(function));
  if (const vec<mark *> *marks = marks_of_function(function))
    for (mark *m : *marks)
      check_reductions(m);
}

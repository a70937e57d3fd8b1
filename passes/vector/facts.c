/* Small analyses that the stages of the vectoriser share. */
#include "passes/vector/facts.h"

/* Tables hold the address of one of these as an answer. */
static const bool yes = true;
static const bool no = false;

static bool remember(table *answers, const ir_expr *e, bool answer) {
  table_put(answers, e, answer ? &yes : &no);
  return answer;
}

static void note_store(block_facts *facts, int alias_class) {
  list_each (known, facts->stored)
    if (*known == alias_class)
      return;
  list_push(facts->changed.memory, facts->stored, alias_class);
}

bool facts_is_private(const block_facts *facts, const ir_var *var) {
  return table_get(&facts->changed, var) == &yes;
}

static void note_variable(block_facts *facts, const ir_stmt *statement) {
  if (facts_is_private(facts, statement->var))
    return;
  bool is_private = statement->kind == IR_ASSIGN || statement->kind == IR_DECLARE;
  table_put(&facts->changed, statement->var, is_private ? &yes : &no);
  if (is_private)
    list_push(facts->changed.memory, facts->privates, statement->var);
}

static void note_block(block_facts *facts, const ir_block *block, bool in_loop) {
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    const ir_expr *value = statement->value;
    bool loops = statement->kind == IR_FOR || statement->kind == IR_LOOP;
    if (statement->var)
      note_variable(facts, statement);
    if (statement->kind == IR_STORE)
      note_store(facts, statement->access.alias_class);
    if (value && value->op == IR_CALL && value->callee->effect == IR_EFFECT_ANY &&
        value->callee->builtin != IR_BUILTIN_PREFETCH) {
      facts->has_effects = true;
      note_store(facts, 0);
    }
    facts->has_loops |= loops;
    facts->leaves |= statement->kind == IR_RETURN || (statement->kind == IR_BREAK && !in_loop);
    note_block(facts, &statement->body, in_loop || loops);
    note_block(facts, &statement->otherwise, in_loop);
  }
}

block_facts facts_of_block(ir_context *ir, const ir_block *block) {
  block_facts facts = {.changed = table_create(ir_arena(ir)),
                       .invariant = table_create(ir_arena(ir))};
  note_block(&facts, block, false);
  return facts;
}

block_facts facts_of_loop(ir_context *ir, const ir_stmt *loop) {
  block_facts facts = facts_of_block(ir, &loop->body);
  note_variable(&facts, loop);
  return facts;
}

bool may_alias(ir_access a, ir_access b) {
  return a.alias_class == 0 || b.alias_class == 0 || a.alias_class == b.alias_class;
}

static bool reads_changing_memory(const block_facts *facts, const ir_expr *e) {
  if (e->op != IR_LOAD && !(e->op == IR_CALL && e->callee->effect >= IR_EFFECT_READS))
    return false;
  list_each (alias_class, facts->stored)
    if (may_alias(e->access, (ir_access){.alias_class = *alias_class}))
      return true;
  return false;
}

bool reads_what_it_stores(ir_context *ir, const ir_block *block) {
  block_facts facts = facts_of_block(ir, block);
  ir_expr_list parts = ir_block_parts(ir, block);
  list_each (part, parts)
    if (reads_changing_memory(&facts, *part))
      return true;
  return false;
}

bool facts_is_invariant(block_facts *facts, ir_expr *e) {
  if (e->op == IR_VARIABLE)
    return !table_get(&facts->changed, e->var);
  const bool *known = table_get(&facts->invariant, e);
  if (known)
    return *known;
  bool invariant =
      !reads_changing_memory(facts, e) && (!e->guard || facts_is_invariant(facts, e->guard));
  for (int i = 0; invariant && i < e->operand_count; i++)
    invariant = facts_is_invariant(facts, e->operands[i]);
  return remember(&facts->invariant, e, invariant);
}

static bool is_positive_constant(const ir_expr *e) {
  return e->op == IR_CONSTANT && e->integer > 0;
}

bool needs_guard(const ir_expr *e) {
  if (e->op == IR_LOAD || e->op == IR_CALL)
    return true;
  if ((e->op != IR_DIV && e->op != IR_REM && e->op != IR_FLOOR_DIV) || !ir_is_integer(e->type))
    return false;
  return !is_positive_constant(e->operands[1]);
}

bool could_fault(ir_context *ir, ir_expr *e) {
  ir_expr_list parts = ir_parts(ir, e);
  list_each (part, parts)
    if (needs_guard(*part))
      return true;
  return false;
}

ir_expr_list direct_parts(ir_context *ir, const ir_block *block) {
  table seen = table_create(ir_arena(ir));
  ir_expr_list parts = {0};
  list_each (statement, *block) {
    ir_expr *exprs[IR_STMT_MAX_EXPRS];
    int count = ir_stmt_exprs(*statement, exprs);
    for (int i = 0; i < count; i++)
      ir_collect(exprs[i], &seen, &parts);
  }
  return parts;
}

void variance_add(variance *lanes, ir_var *var) {
  table_put(&lanes->variables, var, var);
}

bool varies(variance *lanes, ir_expr *e) {
  if (!e)
    return false;
  if (e->op == IR_VARIABLE)
    return table_get(&lanes->variables, e->var) != NULL;
  const bool *known = table_get(&lanes->answers, e);
  if (known)
    return *known;
  bool answer = varies(lanes, e->guard);
  for (int i = 0; !answer && i < e->operand_count; i++)
    answer = varies(lanes, e->operands[i]);
  return remember(&lanes->answers, e, answer);
}

static bool statement_varies(variance *lanes, const ir_stmt *statement) {
  ir_expr *exprs[IR_STMT_MAX_EXPRS];
  int count = ir_stmt_exprs(statement, exprs);
  bool answer = statement->kind == IR_DECLARE || statement->kind == IR_LOOP;
  for (int i = 0; i < count; i++)
    answer |= varies(lanes, exprs[i]);
  return answer;
}

/* Marks what the block sets to varying values, or sets in only some lanes, which `diverged` says
   holds for all of it. Returns whether anything was new. */
static bool spread(ir_context *ir, variance *lanes, const ir_block *block, bool diverged) {
  bool grew = false;
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    bool own = statement_varies(lanes, statement);
    bool marks = own || (diverged && statement->kind != IR_FOR);
    if (statement->var && marks && !table_get(&lanes->variables, statement->var)) {
      variance_add(lanes, statement->var);
      grew = true;
    }
    own |= statement->kind == IR_FOR && facts_of_block(ir, &statement->body).leaves;
    grew |= spread(ir, lanes, &statement->body, diverged || own);
    grew |= spread(ir, lanes, &statement->otherwise, diverged || own);
  }
  return grew;
}

variance variance_of(ir_context *ir, ir_var *counter, const ir_block *body) {
  variance lanes = {.variables = table_create(ir_arena(ir))};
  variance_add(&lanes, counter);
  do
    lanes.answers = table_create(ir_arena(ir));
  while (spread(ir, &lanes, body, false));
  return lanes;
}

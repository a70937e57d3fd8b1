/* Finds out whether the guarded stores of a block leave no path without one. */
#include "passes/vector/stages.h"

enum {
  /* Every combination of that many conditions is tried. */
  MAX_CONDITIONS = 6
};

/* A truth table: one bit for each combination of the conditions. */
typedef uint64_t truths;

typedef struct {
  block_facts *facts;
  const ir_block *body;
  const ir_expr *address;
  ir_expr *conditions[MAX_CONDITIONS];
  int condition_count;
} coverage;

/* Where a truth value is known to hold, and where it is known not to. */
typedef struct {
  truths holds;
  truths fails;
} verdict;

static verdict verdict_of_condition(coverage *c, ir_expr *e) {
  int index = 0;
  while (index < c->condition_count && c->conditions[index] != e)
    index++;
  if (index == MAX_CONDITIONS)
    return (verdict){0, 0};
  c->conditions[index] = e;
  c->condition_count += index == c->condition_count;
  truths holds = 0;
  for (int combination = 0; combination < 1 << MAX_CONDITIONS; combination++)
    holds |= (truths)(combination >> index & 1) << combination;
  return (verdict){holds, ~holds};
}

static int count_assignments(const ir_block *block, const ir_var *var) {
  int count = 0;
  list_each (statement, *block)
    count += ((*statement)->var == var) + count_assignments(&(*statement)->body, var) +
             count_assignments(&(*statement)->otherwise, var);
  return count;
}

/* The value of a variable that the block assigns exactly once, on every path; else null. */
static ir_expr *sole_value(const coverage *c, const ir_var *var) {
  list_each (statement, *c->body)
    if ((*statement)->var == var && (*statement)->kind == IR_ASSIGN)
      return count_assignments(c->body, var) == 1 ? (*statement)->value : NULL;
  return NULL;
}

static verdict verdict_of(coverage *c, ir_expr *e, int depth) {
  if (!e || e->op == IR_CONSTANT)
    return !e || e->integer ? (verdict){~(truths)0, 0} : (verdict){0, ~(truths)0};
  if (depth > 2 * MAX_CONDITIONS)
    return (verdict){0, 0};
  if (e->op == IR_NOT || e->op == IR_AND || e->op == IR_OR) {
    verdict a = verdict_of(c, e->operands[0], depth + 1);
    if (e->op == IR_NOT)
      return (verdict){a.fails, a.holds};
    verdict b = verdict_of(c, e->operands[1], depth + 1);
    return e->op == IR_AND ? (verdict){a.holds & b.holds, a.fails | b.fails}
                           : (verdict){a.holds | b.holds, a.fails & b.fails};
  }
  ir_expr *value = e->op == IR_VARIABLE ? sole_value(c, e->var) : NULL;
  verdict meaning = value ? verdict_of(c, value, depth + 1) : (verdict){0, 0};
  if (value && (meaning.holds | meaning.fails) == ~(truths)0)
    return meaning;
  return value || facts_is_invariant(c->facts, e) ? verdict_of_condition(c, e) : meaning;
}

/* Where the block is certain to store. */
static truths covered(coverage *c, const ir_block *block) {
  truths all = 0;
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    if (statement->kind == IR_STORE && statement->address == c->address)
      all |= verdict_of(c, statement->guard, 0).holds;
    if (statement->kind != IR_IF)
      continue;
    truths taken = covered(c, &statement->body);
    truths otherwise = covered(c, &statement->otherwise);
    verdict test = taken == otherwise ? (verdict){0, 0} : verdict_of(c, statement->value, 0);
    all |= (taken & otherwise) | (taken & test.holds) | (otherwise & test.fails);
  }
  return all;
}

bool stores_on_every_path(block_facts *facts, const ir_block *body, const ir_expr *address) {
  coverage c = {.facts = facts, .body = body, .address = address};
  return covered(&c, body) == ~(truths)0;
}

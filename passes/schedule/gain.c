/* Whether a plan is worth having at all. */
#include "passes/schedule/placement.h"

static const double worthwhile_ratio = 0.7;

static int dimension_of(const plan_node *node, const model_statement *statement) {
  return node->kind == PLAN_LOOP ? row_entry_of(node->row, statement)->counter : NO_COUNTER;
}

static placement placement_of(loop_model *model, const plan_node *leaf) {
  placement where = {.statement = leaf->statement,
                     .innermost = NO_COUNTER,
                     .vector = NO_COUNTER,
                     .jammed = NO_COUNTER};
  dimension_set passed = 0;
  for (const plan_node *node = leaf; node; node = node->parent) {
    int d = dimension_of(node, leaf->statement);
    where.in_full_tile |= node->kind == PLAN_BRANCH;
    where.is_packed |= node->kind == PLAN_PACK;
    where.on_diagonals |= d == SEVERAL_COUNTERS || node->diagonal;
    where.tiled_if = node->tiles_if ? node->tiles_if : where.tiled_if;
    if (d < 0)
      continue;
    where.innermost = passed == 0 ? d : where.innermost;
    if (node->vector) {
      where.vector = d;
      where.inside = passed;
      where.regrouped = node->reduces;
    } else if (plan_in_lockstep(node)) {
      where.jammed = d;
    }
    passed |= 1U << d;
  }
  where.rival = rival_of(model, &where);
  return where;
}

placement_list deepest_placements(loop_model *model, plan_node *plan) {
  int depth = heaviest_statement(model, plan->statements)->depth;
  node_list nodes = plan_nodes(model, plan);
  placement_list all = {0};
  statement_set listed = 0;
  list_each (node, nodes) {
    const model_statement *statement = (*node)->statement;
    if (!statement || statement->depth < depth || depth == 0 || statement_in(listed, statement))
      continue;
    listed |= statement_bit(statement);
    list_push(model->memory, all, placement_of(model, *node));
  }
  return all;
}

static bool stores_floats(const model_statement *statement) {
  list_each (access, statement->accesses)
    if ((*access)->writes && (*access)->type.kind == IR_FLOAT)
      return true;
  return false;
}

bool statement_is_chained(const model_statement *statement, int d) {
  return (has_dimension(statement_folds_along(statement), d) && stores_floats(statement)) ||
         statement_recurs(statement, d);
}

static double scalar_cost(const model_statement *statement, int d) {
  return cost_as_scalar(statement, d, statement_is_chained(statement, d));
}

static double planned_cost(const placement *where) {
  const model_statement *statement = where->statement;
  if (where->on_diagonals)
    return scalar_cost(statement, where->innermost) / 2;
  if (where->vector == NO_COUNTER || where->rival == RIVAL_BETTER)
    return scalar_cost(statement, where->innermost);
  if (where->jammed == NO_COUNTER)
    return cost_as_vector(statement, where->vector, where->inside);
  /* A register block reads next to nothing. */
  return where->inside != 0 ? 0 : cost_as_transposition(statement, where->vector);
}

bool schedule_gains(loop_model *model, plan_node *plan) {
  placement_list all = deepest_placements(model, plan);
  double before = 0;
  double after = 0;
  list_each (where, all) {
    double written = scalar_cost(where->statement, where->statement->depth - 1);
    before += written;
    after += planned_cost(where);
    /* Running through the subscripts first costs about as much as the loop itself. */
    list_each (access, where->statement->accesses)
      after += (*access)->inspected && (*access)->array->extent == EXTENT_INSPECTED ? written : 0;
  }
  return after < worthwhile_ratio * before;
}

bool placement_gains(const placement *where) {
  return planned_cost(where) < scalar_cost(where->statement, where->statement->depth - 1);
}

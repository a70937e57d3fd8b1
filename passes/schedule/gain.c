/* Whether a plan is worth having, and from what size on. */
#include "passes/schedule/planner.h"

/* The guard and the call cost tens of cycles; tiles and packing cost more before they pay. */
enum {
  LEAST_WORK = 256,
  LEAST_TILED_WORK = 4096
};

static const double worthwhile_ratio = 0.85;

/* The cost of an instance where the plan puts it. */
static double planned_cost(const plan_node *leaf) {
  const model_statement *statement = leaf->statement;
  dimension_set inside = 0;
  int innermost = NO_COUNTER;
  for (const plan_node *node = leaf; node; node = node->parent) {
    int d = node->kind == PLAN_LOOP ? row_entry_of(node->row, statement)->counter : NO_COUNTER;
    if (node->kind == PLAN_PACK || (d >= 0 && !node->vector && plan_in_lockstep(node)))
      return 0;
    if (d < 0)
      continue;
    if (node->vector && node->amount.kind == AMOUNT_BLOCK_VECTORS)
      return 0;
    if (node->vector && !(node->parent->parent && plan_in_lockstep(node->parent->parent)))
      return cost_as_vector(statement, d, inside);
    inside |= 1U << d;
    innermost = innermost == NO_COUNTER ? d : innermost;
  }
  return cost_as_scalar(statement, innermost,
                        has_dimension(statement_folds_along(statement), innermost));
}

static double written_cost(const model_statement *statement) {
  int d = statement->depth - 1;
  return cost_as_scalar(statement, d, has_dimension(statement_folds_along(statement), d));
}

bool schedule_gains(const loop_model *model, plan_node *plan) {
  int depth = heaviest_statement(model, plan->statements)->depth;
  node_list nodes = plan_nodes(model, plan);
  statement_set counted = 0;
  double before = 0;
  double after = 0;
  list_each (node, nodes) {
    const model_statement *statement = (*node)->statement;
    if (!statement || statement->depth < depth || depth == 0 || statement_in(counted, statement))
      continue;
    counted |= statement_bit(statement);
    before += written_cost(statement);
    after += planned_cost(*node);
  }
  /* Running through the subscripts first costs about as much as a pass of the loop itself. */
  list_each (array, model->arrays)
    list_each (access, (*array)->accesses)
      if ((*array)->extent == EXTENT_INSPECTED && (*access)->statement->depth == depth)
        after += written_cost((*access)->statement) / 2;
  return after < worthwhile_ratio * before;
}

int64_t schedule_least_work(const loop_model *model, plan_node *plan) {
  node_list nodes = plan_nodes(model, plan);
  bool slow_start = false;
  list_each (node, nodes)
    slow_start |= (*node)->kind == PLAN_BRANCH;
  list_each (array, model->arrays)
    slow_start |= (*array)->has_rows;
  return slow_start ? LEAST_TILED_WORK : LEAST_WORK;
}

/* Whether a plan is worth having, and from what size on. */
#include "passes/ir/build.h"
#include "passes/model/bounds.h"
#include "passes/schedule/planner.h"

/* The guard and the call cost tens of cycles, and short vector loops spend their time in
   remainders. GCC may vectorise an innermost loop just as well, so that needs the most. */
enum {
  LEAST_WORK = 1024,
  LEAST_TABLE_WORK = 16384,
  LEAST_TRIPS_INNERMOST = 32,
  LEAST_TRIPS_OUTER = 16,
  LEAST_TRIPS_IN_BLOCK = 8,
  LEAST_TRIPS_ON_DIAGONALS = 64,
  LEAST_TRIPS_FOR_FULL_TILES = 160,
  LEAST_TRIPS_REGROUPED = 256,
  MOST_COUNTED_TRIPS = 1 << 20,
};

static const double worthwhile_ratio = 0.7;

static int dimension_of(const plan_node *node, const model_statement *statement) {
  return node->kind == PLAN_LOOP ? row_entry_of(node->row, statement)->counter : NO_COUNTER;
}

/* The loops round a statement that decide its cost. */
typedef struct {
  const model_statement *statement;
  int innermost;
  int vector;
  int jammed;
  dimension_set inside; /* the vector loop */
  bool in_full_tile;
  bool on_diagonals;
  bool regrouped;
} placement;

static placement placement_of(const plan_node *leaf) {
  placement where = {.statement = leaf->statement,
                     .innermost = NO_COUNTER,
                     .vector = NO_COUNTER,
                     .jammed = NO_COUNTER};
  dimension_set passed = 0;
  for (const plan_node *node = leaf; node; node = node->parent) {
    int d = dimension_of(node, leaf->statement);
    where.in_full_tile |= node->kind == PLAN_BRANCH;
    where.on_diagonals |= d == SEVERAL_COUNTERS;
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
  return where;
}

typedef LIST(placement) placement_list;

/* Of the deepest statements; in full tiles, if they have those. */
static placement_list deepest_placements(const loop_model *model, plan_node *plan) {
  int depth = heaviest_statement(model, plan->statements)->depth;
  node_list nodes = plan_nodes(model, plan);
  placement_list all = {0};
  statement_set listed = 0;
  list_each (node, nodes) {
    const model_statement *statement = (*node)->statement;
    if (!statement || statement->depth < depth || depth == 0 || statement_in(listed, statement))
      continue;
    listed |= statement_bit(statement);
    list_push(model->memory, all, placement_of(*node));
  }
  return all;
}

static double scalar_cost(const model_statement *statement, int d) {
  return cost_as_scalar(statement, d, has_dimension(statement_folds_along(statement), d));
}

/* GCC has instructions of its own for sums of products and of differences of narrow integers. */
static bool is_better_left_to_gcc(const loop_model *model, const placement *where) {
  bool integers = true;
  list_each (action, where->statement->actions)
    integers &= action->contribution && ir_is_integer(action->value->type);
  return model->job->settings->gcc_vectorises && integers && where->regrouped &&
         where->vector == where->statement->depth - 1;
}

static double planned_cost(const loop_model *model, const placement *where) {
  const model_statement *statement = where->statement;
  if (where->on_diagonals)
    return scalar_cost(statement, where->innermost) / 2;
  if (where->vector == NO_COUNTER || is_better_left_to_gcc(model, where))
    return scalar_cost(statement, where->innermost);
  if (where->jammed == NO_COUNTER)
    return cost_as_vector(statement, where->vector, where->inside);
  /* A register block reads next to nothing. */
  return where->inside != 0 ? 0 : cost_as_transposition(statement, where->vector);
}

bool schedule_gains(const loop_model *model, plan_node *plan) {
  placement_list all = deepest_placements(model, plan);
  double before = 0;
  double after = 0;
  list_each (where, all) {
    double written = scalar_cost(where->statement, where->statement->depth - 1);
    before += written;
    after += planned_cost(model, where);
    /* Running through the subscripts first costs about as much as the loop itself. */
    list_each (access, where->statement->accesses)
      after += (*access)->inspected && (*access)->array->extent == EXTENT_INSPECTED ? written : 0;
  }
  return after < worthwhile_ratio * before;
}

static ir_expr *statement_trips(loop_model *model, const model_statement *statement, int d) {
  ir_context *ir = model->ir;
  ir_expr *counter = ir_use(ir, statement_loop(statement, d)->counter);
  value_bounds bounds = bounds_of_index(model, statement->domain, counter);
  ir_expr *most = ir_number(ir, MOST_COUNTED_TRIPS);
  return bounds.low ? ir_min(ir, ir_offset(ir, ir_sub(ir, bounds.high, bounds.low), 1), most)
                    : most;
}

ir_expr *statement_has_instances(loop_model *model, const model_statement *statement,
                                 dimension_set along, int64_t count) {
  ir_context *ir = model->ir;
  ir_expr *enough = ir_number(ir, count);
  ir_expr *found = ir_number(ir, 1);
  for (int d = 0; d < statement->depth; d++)
    if (has_dimension(along, d))
      found = ir_mul(ir, ir_min(ir, found, enough), statement_trips(model, statement, d));
  return ir_le(ir, enough, found);
}

static int least_trips(const placement *where, int d) {
  const model_statement *statement = where->statement;
  bool in_block = d == where->jammed || has_dimension(where->inside, d);
  if (where->in_full_tile && (d == where->vector || in_block))
    return statement_couples(statement, d, ~0U) ? LEAST_TRIPS_FOR_FULL_TILES : LEAST_TRIPS_OUTER;
  if (where->on_diagonals)
    return d == statement->depth - 1   ? LEAST_TRIPS_ON_DIAGONALS
           : d == statement->depth - 2 ? LEAST_TRIPS_OUTER
                                       : 0;
  if (d == where->vector && where->regrouped)
    return LEAST_TRIPS_REGROUPED;
  if (d == where->vector)
    return d == statement->depth - 1 ? LEAST_TRIPS_INNERMOST : LEAST_TRIPS_OUTER;
  bool transposed = false;
  list_each (access, statement->accesses)
    transposed |= in_block && where->vector >= 0 && access_is_scattered(*access, where->vector) &&
                  !access_is_scattered(*access, d) && access_moves(*access, d);
  if (transposed && (where->jammed == NO_COUNTER || where->inside == 0))
    return LEAST_TRIPS_OUTER;
  return in_block && where->jammed != NO_COUNTER ? LEAST_TRIPS_IN_BLOCK : 0;
}

ir_expr *schedule_pays_if(loop_model *model, plan_node *plan) {
  ir_context *ir = model->ir;
  int64_t least_work = LEAST_WORK;
  list_each (array, model->arrays)
    least_work = (*array)->has_rows ? LEAST_TABLE_WORK : least_work;
  placement_list all = deepest_placements(model, plan);
  ir_expr *pays = ir_truth(ir, false);
  list_each (where, all) {
    const model_statement *statement = where->statement;
    if (planned_cost(model, where) >= scalar_cost(statement, statement->depth - 1))
      continue;
    ir_expr *large = statement_has_instances(model, statement, ~0U, least_work);
    for (int d = 0; d < statement->depth; d++)
      if (least_trips(where, d) > 0)
        large = ir_and(
            ir, large,
            ir_le(ir, ir_number(ir, least_trips(where, d)), statement_trips(model, statement, d)));
    pays = ir_or(ir, pays, large);
  }
  return pays;
}

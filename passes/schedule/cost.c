/* How accesses move through memory, and what an instance costs, in cycles of a typical core. The
   figures only have to rank the choices. */

#include "passes/schedule/planner.h"

/* Up to this stride, neighbouring lanes share cache lines and can be gathered by shuffles. */
enum {
  SHORT_STRIDE = 8
};

static const double scalar_access = 0.4;
static const double scalar_operation = 0.35;
static const double vector_share = 0.15; /* of the scalar cost, for each lane */
static const double lane_by_lane = 1;
static const double transposed = 0.5;
static const double cache_miss = 2;
static const double chain_latency = 3;
static const double library_call = 20;

double access_stride(const model_access *access, int d) {
  double bytes = access->steps[d] < 0 ? -access->steps[d] : access->steps[d];
  return bytes / ir_type_bytes(access->type);
}

bool access_is_scattered(const model_access *access, int d) {
  return access_stride(access, d) > SHORT_STRIDE;
}

dimension_set statement_folds_along(const model_statement *statement) {
  dimension_set moving = 0;
  list_each (access, statement->accesses)
    for (int d = 0; (*access)->writes && d < statement->depth; d++)
      moving |= access_moves(*access, d) ? 1U << d : 0;
  return ~moving & ((1U << statement->depth) - 1);
}

bool statement_reuses(const model_statement *statement, int moving, int still) {
  list_each (access, statement->accesses)
    if (!(*access)->writes && (*access)->type.kind != IR_POINTER && access_moves(*access, moving) &&
        !access_moves(*access, still))
      return true;
  return false;
}

bool statement_recurs(const model_statement *statement, int d) {
  list_each (store, statement->accesses)
    list_each (load, statement->accesses)
      if ((*store)->writes && (*store)->type.kind == IR_FLOAT && !(*load)->writes &&
          (*load)->array == (*store)->array && dependences_flow_along(*store, *load, d))
        return true;
  return false;
}

int statement_element_bytes(const model_statement *statement) {
  int widest = 1;
  list_each (access, statement->accesses)
    if ((*access)->type.kind != IR_POINTER && ir_type_bytes((*access)->type) > widest)
      widest = ir_type_bytes((*access)->type);
  return widest;
}

static double cost_of_calls(const model_statement *statement) {
  return library_call * statement->calls;
}

double cost_as_scalar(const model_statement *statement, int d, bool chained) {
  double cost = scalar_operation * (statement->operations + 1) + (chained ? chain_latency : 0);
  list_each (access, statement->accesses)
    if (access_stride(*access, d) > 0)
      cost += scalar_access + (access_is_scattered(*access, d) ? cache_miss : 0);
  return cost + cost_of_calls(statement);
}

static double vector_access_cost(const model_access *access, int d, dimension_set inside) {
  bool repeated = inside != 0;
  bool streams = false;
  for (int k = 0; k < access->statement->depth; k++)
    if (has_dimension(inside, k) && access_moves(access, k)) {
      repeated = false;
      streams |= !access_is_scattered(access, k);
    }
  double stride = access_stride(access, d);
  if (stride == 0 || repeated)
    return stride > 1 ? vector_share * scalar_access : 0;
  if (!access_is_scattered(access, d))
    return vector_share * scalar_access * (stride > 1 ? 2 * stride : 1);
  return streams ? transposed : lane_by_lane + cache_miss;
}

double cost_as_vector(const model_statement *statement, int d, dimension_set inside) {
  double cost = vector_share * scalar_operation * statement->operations;
  list_each (access, statement->accesses)
    cost += vector_access_cost(*access, d, inside);
  return cost + cost_of_calls(statement);
}

double cost_as_transposition(const model_statement *statement, int d) {
  double cost = cost_as_vector(statement, d, 0);
  list_each (access, statement->accesses)
    if (access_is_scattered(*access, d))
      cost -= lane_by_lane + cache_miss - ((*access)->writes ? lane_by_lane : transposed);
  return cost;
}

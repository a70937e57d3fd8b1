/* Rough counts of instructions, to choose between forms of a loop and to bound their size. */
#include "passes/vector/lanes.h"

enum {
  ASSUMED_TRIPS = 8,
  MAX_WEIGHT = 4096,
  BRANCH_COST = 2,
  AWKWARD_COST = 3, /* of what the unit has no instruction for */
  DIVISION_COST = 6,
  CALL_COST = 30,
};

static bool is_address_arithmetic(const ir_expr *e) {
  return linear_accepts(e->type) &&
         (e->op == IR_ADD || e->op == IR_SUB || e->op == IR_MUL || e->op == IR_CONVERT);
}

static bool converts_long_integers(const ir_expr *e) {
  ir_type from = e->operands[0]->type;
  return (from.kind == IR_FLOAT) != (e->type.kind == IR_FLOAT) &&
         (from.kind == IR_FLOAT ? e->type : from).bits == 64 && from.kind != IR_BOOL;
}

static int64_t pieces(const vectoriser *v, ir_type type) {
  return type.lanes / piece_lanes(v, type);
}

static int64_t inserts(const ir_expr *vector) {
  int64_t count = 0;
  for (int i = 1; i < vector->operand_count; i++)
    count += vector->operands[i]->op != IR_CONSTANT;
  return count;
}

int64_t operation_cost(const vectoriser *v, const ir_expr *e) {
  int64_t branch = e->guard && e->guard->type.lanes == 1 ? BRANCH_COST : 0;
  switch (e->op) {
  case IR_CONSTANT:
  case IR_UNDEFINED:
  case IR_VARIABLE:
  case IR_SPLAT:
  case IR_BITCAST:
    return 0;
  case IR_VECTOR:
    if (pieces(v, e->type) == e->operand_count)
      return 0;
    return inserts(e) * (2 * e->type.bits < v->isa->shuffled_lane_bits ? 2 * AWKWARD_COST : 1);
  case IR_CONVERT:
    if (converts_long_integers(e) && e->type.lanes > 1 && v->isa->vector_bytes < 64)
      return (int64_t)AWKWARD_COST * e->type.lanes;
    return is_address_arithmetic(e) ? 0 : pieces(v, e->type);
  case IR_SHUFFLE:
    return e->type.bits < v->isa->shuffled_lane_bits ? AWKWARD_COST : 1;
  case IR_DIV:
  case IR_REM:
    return branch + DIVISION_COST * pieces(v, e->type);
  case IR_CALL:
    if (e->callee->builtin == IR_BUILTIN_NONE)
      return branch + CALL_COST;
    return (e->callee->builtin == IR_BUILTIN_SQRT ? DIVISION_COST : 1) * pieces(v, e->type);
  default:
    return is_address_arithmetic(e) ? 0 : branch + pieces(v, e->type);
  }
}

typedef struct {
  const vectoriser *v;
  table seen;
  int64_t trips;
} counter;

static int64_t statement_cost(counter *c, const ir_stmt *statement) {
  ir_expr *exprs[IR_STMT_MAX_EXPRS];
  int count = ir_stmt_exprs(statement, exprs);
  ir_expr_list parts = {0};
  for (int i = 0; i < count; i++)
    ir_collect(exprs[i], &c->seen, &parts);
  int64_t cost = 0;
  list_each (part, parts)
    cost += operation_cost(c->v, *part);
  if (statement->kind == IR_STORE || statement->kind == IR_REDUCE)
    cost += pieces(c->v, statement->value->type);
  bool guarded = statement->guard && statement->guard->type.lanes == 1;
  return cost + (guarded || statement->body.count > 0 ? BRANCH_COST : 0);
}

static int64_t weighted_cost(counter *c, const ir_block *block, int64_t weight) {
  int64_t cost = 0;
  list_each (each, *block) {
    const ir_stmt *statement = *each;
    bool repeats = statement->kind == IR_FOR || statement->kind == IR_LOOP;
    int64_t inner = repeats && weight < MAX_WEIGHT ? weight * c->trips : weight;
    cost += weight * statement_cost(c, statement);
    cost += weighted_cost(c, &statement->body, inner);
    cost += weighted_cost(c, &statement->otherwise, inner);
  }
  return cost;
}

static int64_t count_instructions(const vectoriser *v, const ir_block *block, int64_t trips) {
  arena *scratch = arena_create();
  counter c = {v, table_create(scratch), trips};
  int64_t cost = weighted_cost(&c, block, 1);
  arena_destroy(scratch);
  return cost;
}

int64_t block_cost(const vectoriser *v, const ir_block *block) {
  return count_instructions(v, block, ASSUMED_TRIPS);
}

int64_t block_size(const vectoriser *v, const ir_block *block) {
  return count_instructions(v, block, 1);
}

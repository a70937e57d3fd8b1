/* Sample values. */
#include "passes/model/sample.h"

#include "passes/ir/build.h"
#include "passes/ir/walk.h"
#include "passes/nest/facts.h"

/* What is loaded from different places should differ by a lot, and in no pattern. */
enum {
  SCATTER = 7919,
  STEPS_MEASURED = 12
};

sample sample_create(const loop_nest *nest, int64_t size) {
  return (sample){nest, size, table_create(nest->job->memory)};
}

void sample_set(sample *at, const ir_expr *e, int64_t value) {
  table_put(&at->values, e, arena_copy(at->values.memory, &value, sizeof value));
}

static int64_t middle_of(sample *at, const nest_loop *loop) {
  ir_context *ir = at->nest->ir;
  ir_expr *lower = ir_number(ir, sample_value(at, loop->lower));
  ir_expr *upper = ir_number(ir, sample_value(at, loop->upper));
  ir_expr *ends = ir_add(ir, lower, ir_max(ir, lower, ir_offset(ir, upper, -1)));
  return floor_quotient(ends->integer, 2);
}

static int64_t scrambled(sample *at, const ir_expr *e) {
  uint64_t sum = 0;
  for (int i = 0; i < e->operand_count; i++)
    sum = (sum + (uint64_t)sample_value(at, e->operands[i])) * SCATTER;
  return (int64_t)(sum % (UINT64_C(1) << 40));
}

static int64_t compute(sample *at, const ir_expr *e) {
  ir_context *ir = at->nest->ir;
  nest_loop *loop = nest_role(at->nest, e).counter_of;
  if (loop)
    return middle_of(at, loop);
  if (e->op == IR_VARIABLE)
    return e->type.kind == IR_POINTER ? (int64_t)e->var->id << 32 : at->size;
  if (e->op == IR_CONSTANT)
    return e->integer;
  if (e->op == IR_SELECT && !ir_contains_op(e->operands[0], IR_LOAD))
    return sample_value(at, e->operands[sample_value(at, e->operands[0]) ? 1 : 2]);
  if (e->op == IR_CONVERT)
    return sample_value(at, e->operands[0]);
  if (e->op == IR_NEG)
    return (int64_t)(0 - (uint64_t)sample_value(at, e->operands[0]));
  if (e->op == IR_NOT && e->type.kind == IR_BOOL)
    return !sample_value(at, e->operands[0]);
  if (e->op < IR_ADD || e->op > IR_LE)
    return scrambled(at, e);
  ir_expr *folded = ir_binary(ir, e->op, ir_number(ir, sample_value(at, e->operands[0])),
                              ir_number(ir, sample_value(at, e->operands[1])));
  return folded->op == IR_CONSTANT ? folded->integer : scrambled(at, e);
}

int64_t sample_value(sample *at, const ir_expr *e) {
  const int64_t *known = table_get(&at->values, e);
  if (known)
    return *known;
  int64_t value = compute(at, e);
  sample_set(at, e, value);
  return value;
}

static double step_between(const loop_nest *nest, const model_access *access, sample *middle,
                           int moved, int distance) {
  const model_statement *statement = access->statement;
  sample ends[] = {sample_create(nest, SAMPLE_SIZE), sample_create(nest, SAMPLE_SIZE)};
  for (int d = 0; d < statement->depth; d++) {
    ir_expr *counter = ir_use(nest->ir, statement_loop(statement, d)->counter);
    int64_t value = sample_value(middle, counter);
    sample_set(&ends[0], counter, value);
    sample_set(&ends[1], counter, d == moved ? value + distance : value);
  }
  double from = (double)sample_value(&ends[0], access->address);
  return ((double)sample_value(&ends[1], access->address) - from) / distance;
}

void sample_steps(const loop_nest *nest, model_access *access) {
  sample middle = sample_create(nest, SAMPLE_SIZE);
  bool may_wrap = ir_contains_op(access->address, IR_REM);
  for (int d = 0; d < access->statement->depth; d++) {
    double ahead = step_between(nest, access, &middle, d, STEPS_MEASURED);
    double behind = may_wrap ? step_between(nest, access, &middle, d, -STEPS_MEASURED) : ahead;
    access->steps[d] = behind * behind < ahead * ahead ? behind : ahead;
  }
}
